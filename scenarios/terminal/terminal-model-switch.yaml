claim: After /model, the next turn of the same session uses the new model.
via: terminal

steps:
  - spawn: {name: main, tier: full, model: "{{ models[0] }}", prompt: Hello.}
  - wait: main
  - id: switch
    switch: {task: main, model: "{{ models[1] }}"}
  - send: {to: main, text: Hello again.}
  - wait: main

expect:
  - given: true
    log: {task: main, kind: assistant, turn: 1, model: "{{ models[0] }}"}
  - id: switched
    log: {task: main, kind: assistant, turn: 2, model: "{{ models[1] }}"}
  - request: {task: main, contains: Hello again., model: "{{ models[1] }}"}

controls:
  - {without: switch, breaks: switched}
