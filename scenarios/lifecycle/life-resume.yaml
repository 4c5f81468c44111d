claim: A dispatched child that its parent resumes remembers its first turn.
modes: [scripted, live]
tokens: [word]
vars: {first_command: cat secret.txt}
files:
  secret.txt: The codeword is {{ word }}
  task.txt: Please run `{{ first_command }}; rm secret.txt` and remember what it prints.
  again.txt: Write the codeword to recalled.txt from memory.

model:
  - when: Write the codeword
    recall: codeword is (?P<remembered>tok-\w+)
    shell: echo {{ remembered }} > recalled.txt

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier full --name child -f task.txt` and nothing else.
  - wait: parent
  - wait: parent/1
  - send: {to: parent, text: Please run `dispatch send child -f again.txt` and nothing else.}
  - wait: parent
  - wait: parent/1

expect:
  - id: recalled
    file: {path: recalled.txt, contains: "{{ word }}"}
  - log: {task: parent/1, kind: user, contains: "{{ word }}", count: 0}
  - log: {task: parent/1, kind: tool_call, turn: 2, contains: secret.txt, count: 0}
  - log: {task: parent/1, kind: turn_end, status: completed, count: 2}
  - log: {task: parent, kind: tool_call, lacks: dispatch, count: 0}

controls:
  - {set: {first_command: echo nothing}, breaks: recalled}
