claim: After /model, a dispatched child of the same CLI with no model runs on the new one.
limits: The child takes its CLI's default, which /model has saved. It does not look at its parent (see life-model-default).
modes: [scripted, live]
via: terminal

steps:
  - spawn: {name: parent, tier: full, prompt: Hello.}
  - wait: parent
  - id: switch
    switch: {task: parent, model: "{{ models[1] }}"}
  - send: {to: parent, text: "Please run `dispatch spawn {{ cli }} Hello` and nothing else."}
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
