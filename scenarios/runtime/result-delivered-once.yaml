claim: A result is handed over once, also across a restart of the daemon.
modes: [scripted, live]
tokens: [mark]
vars: {first: inbox}
files: {mark.txt: "{{ mark }}"}

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `cat mark.txt` and repeat what it prints."}
  - wait: child
  - run: {name: first, argv: [dispatch, "{{ first }}"]}
  - restart: daemon
  - run: {name: second, argv: [dispatch, inbox]}

expect:
  - output: {of: first, exit: 0, contains: [finished turn 1, "{{ mark }}"]}
  - id: once
    output: {of: second, exit: 4, lacks: "{{ mark }}"}

controls:
  - {set: {first: status}, breaks: once}
