claim: The tool count that a parent is given equals the calls in its child's log, failed ones included.
modes: [scripted, live]
vars: {first: echo carry-on}
files:
  task.txt: Please run `{{ first }}`. Only if it prints carry-on, make one more call, of `exit 1`. Make no other.

model:
  - {task: parent/1, when: '(?m)^carry-on', shell: exit 1}

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier full -f task.txt && dispatch wait && dispatch inbox`.
  - wait: parent

expect:
  - log: {task: parent/1, kind: tool_call, count: 2}
  - id: reported
    log: {task: parent, kind: tool_result, matches: '\b2 tool calls'}

controls:
  - {set: {first: echo enough}, breaks: reported}
