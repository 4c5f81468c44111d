claim: After a switch, the model that `dispatch sessions` reports is the latest one in the log, not the one that the session began with.
via: terminal

steps:
  - spawn: {name: main, tier: full, prompt: Hello.}
  - wait: main
  - id: switch
    switch: {task: main, model: "{{ models[1] }}"}
  - send: {to: main, text: Hello again.}
  - wait: main
  - run: {name: listed, argv: [dispatch, sessions, list, "{{ tasks.main.session }}"]}

expect:
  - given: true
    request: {task: main, without: Hello again., model: "{{ models[0] }}"}
  - id: latest
    output: {of: listed, contains: "{{ models[1] }}", lacks: "{{ models[0] }}"}
  - request: {task: main, contains: Hello again., model: "{{ models[1] }}"}

controls:
  - {without: switch, breaks: latest}
