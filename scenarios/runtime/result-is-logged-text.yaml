claim: A task's result is the last message that its CLI logged.
modes: [scripted, live]
tokens: [mark]
vars: {source: mark.txt}
files: {mark.txt: "{{ mark }}", other.txt: something else}

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `cat {{ source }}` and repeat what it prints."}
  - wait: child
  - run: {name: result, argv: [dispatch, result, child]}

expect:
  - log: {task: child, kind: assistant, contains: "{{ mark }}"}
  - id: same
    output: {of: result, exit: 0, contains: "{{ mark }}"}

controls:
  - {set: {source: other.txt}, breaks: same}
