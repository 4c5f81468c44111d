claim: A requested model and effort are used, also after a resume, and shown in the status and each result.
vars: {effort: low}

steps:
  - spawn: {name: child, model: "{{ models[1] }}", effort: "{{ effort }}", prompt: First turn.}
  - wait: child
  - send: {to: child, text: Second turn.}
  - wait: child
  - run: {name: status, argv: [dispatch, status, child]}
  - run: {name: inbox, argv: [dispatch, inbox]}

expect:
  - request: {task: child, model: "{{ models[1] }}", effort: low, without: Second turn.}
  - id: kept
    request: {task: child, model: "{{ models[1] }}", effort: low, contains: Second turn.}
  - output: {of: status, contains: "{{ models[1] }} at low"}
  - output:
      of: inbox
      contains:
        - turn 1 ({{ cli }}, {{ models[1] }} at low
        - turn 2 ({{ cli }}, {{ models[1] }} at low

controls:
  - {set: {effort: high}, breaks: kept}
