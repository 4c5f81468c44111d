claim: My wrapper script's flags still get a command run and the answer printed.
modes: [scripted, live]
tokens: [secret]

vars:
  file: secret.txt

files:
  ask.sh: {from: files/ask.sh} # Put your own script here.
  secret.txt: "{{ secret }}"
  other.txt: Nothing to see.

steps:
  - run: # The CLI under test is first on this command's PATH.
      name: wrapper
      argv: [sh, ask.sh, "{{ cli }}", "Please run `cat {{ file }}` and repeat what it prints."]

expect:
  - id: printed # The secret is in no prompt.
    output: {of: wrapper, exit: 0, contains: "{{ secret }}"}
  - log: {task: wrapper, kind: assistant, contains: "{{ secret }}"}
  - log: {task: wrapper, kind: turn_end, status: completed, count: 1}

controls:
  - {set: {file: other.txt}, breaks: printed}
