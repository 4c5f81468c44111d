claim: A long question shows both its ends, and a file holds all of it.
limits: Notes between siblings are clipped by the same code, and are not sent here.
modes: [scripted, live]
needs: sh
tokens: [start, middle, end]
vars: {words: 3000}
files:
  question.txt: "{{ start }} {{ 'word ' * words }}{{ middle }} {{ 'word ' * words }}{{ end }}"

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `dispatch ask -f question.txt`."}
  - wait: child
  - run: {name: inbox, argv: [dispatch, inbox]}
  - run:
      name: file
      argv: [sh, -c, 'cat "$0"', "{{ outputs.inbox.partition(': see ')[2].partition('\n')[0] }}"]

expect:
  - id: clipped
    output: {of: inbox, contains: ["{{ start }}", "{{ end }}"], lacks: "{{ middle }}"}
  - output: {of: file, contains: ["{{ start }}", "{{ middle }}", "{{ end }}"]}

controls:
  - {set: {words: 10}, breaks: clipped}
