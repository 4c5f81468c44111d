claim: A dispatched child with no model runs on its CLI's default, not on its parent's model.
modes: [scripted, live]
vars: {choice: ""}
files:
  task.txt: Say hello.

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      model: "{{ models[1] }}"
      prompt: Please run `dispatch spawn {{ cli }} {{ choice }} -f task.txt`.
  - wait: parent
  - wait: parent/1

expect:
  - given: true
    log: {task: parent, kind: tool_call, model: "{{ models[1] }}"}
  - given: true
    log: {task: parent/1, kind: assistant}
  - id: default
    log: {task: parent/1, model: "{{ models[1] }}", count: 0}

controls:
  - {set: {choice: "--model {{ models[1] }}"}, breaks: default}
