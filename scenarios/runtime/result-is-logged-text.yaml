claim: A task's result is the last message that its CLI logged.
modes: [scripted, live]
tokens: [mark]
vars: {source: mark.txt}
files: {mark.txt: "{{ mark }}", other.txt: something else}

model:
  - {when: '(?m)^(?P<output>tok-\w+|something else)', say: "It printed {{ output }}"}

steps:
  - spawn:
      name: child
      tier: full
      prompt: Please run `cat {{ source }}`, then answer with "It printed", a space and the output as plain text.
  - wait: child
  - run: {name: result, argv: [dispatch, result, child]}

expect:
  - log: {task: child, kind: assistant, contains: "It printed {{ mark }}"}
  - id: same # The tool's result holds the mark too, but not these words.
    output: {of: result, exit: 0, contains: "It printed {{ mark }}"}

controls:
  - {set: {source: other.txt}, breaks: same}
