claim: After the parent switches model, a new sub-agent of the CLI's own with no model follows it.
modes: [scripted, live]
via: terminal

model:
  - {when: Delegate the job, subagent: Say hello.}

steps:
  - spawn: {name: parent, tier: full, prompt: Hello.}
  - wait: parent
  - id: switch
    switch: {task: parent, model: "{{ models[1] }}"}
  - send: {to: parent, text: "Delegate the job of saying hello to one general sub-agent of your own, and name no model for it."}
  - wait: parent
  - wait: parent/1

expect:
  - given: true
    log: {task: parent, kind: assistant, turn: 1, model: "{{ models[0] }}"}
  - log: {task: parent, kind: tool_call, turn: 2, model: "{{ models[1] }}"}
  - id: follows
    log: {task: parent/1, kind: assistant, model: "{{ models[1] }}"}
  - log: {task: parent/1, model: "{{ models[0] }}", count: 0}

controls:
  - {without: switch, breaks: follows}
