claim: A burst of messages sent during a turn all reach the model in that turn, in order.
tokens: [one, two, three]

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - send: {to: child, text: "First {{ one }}."}
  - id: middle
    send: {to: child, text: "Second {{ two }}."}
  - send: {to: child, text: "Third {{ three }}."}
  - release: work
  - wait: child

expect:
  - id: all-in-order
    request: {task: child, matches: "(?s){{ one }}.*{{ two }}.*{{ three }}"}
  - log: {task: child, kind: user, contains: "{{ three }}", turn: 1, count: 1}
  - log: {task: child, kind: turn_end, count: 1}

controls:
  - {without: middle, breaks: all-in-order}
