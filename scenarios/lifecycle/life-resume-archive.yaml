claim: After the daemon and both CLIs have restarted, a parent reopens its child as the same conversation.
modes: [scripted, live]
tokens: [word]
vars: {reopen: dispatch send child}
files:
  secret.txt: The codeword is {{ word }}
  task.txt: Please run `cat secret.txt; rm secret.txt` and remember what it prints.
  again.txt: Write the codeword to recalled.txt from memory.

model:
  - when: Write the codeword
    recall: codeword is (?P<remembered>tok-\w+)
    shell: echo {{ remembered }} > recalled.txt

steps:
  - spawn:
      name: parent
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier full --name child -f task.txt && dispatch wait` and nothing else.
  - wait: parent
  - wait: parent/1
  - run: {name: before, argv: [echo, "{{ tasks['parent/1'].session }}"]}
  - restart: daemon
  - send:
      to: parent
      text: Please run `dispatch inbox > /dev/null; {{ reopen }} -f again.txt && dispatch wait` and nothing else.
  - wait: parent
  - wait: parent/1
  - run: {name: listed, argv: [dispatch, sessions, list, --json]}

expect:
  - id: recalled
    file: {path: recalled.txt, contains: "{{ word }}"}
  - log: {task: parent/1, kind: turn_end, status: completed, count: 2}
  - log: {task: parent/1, kind: user, contains: "{{ word }}", count: 0}
  - log: {task: parent/1, kind: tool_call, turn: 2, contains: secret.txt, count: 0}
  - id: same-session # The CLI has two sessions in all: the parent's, and the child's first one.
    output: {of: listed, contains: "{{ outputs.before }}", matches: '\A.+\n.+\n\Z'}

controls:
  - {set: {reopen: "dispatch spawn {{ cli }} --tier full"}, breaks: recalled}
