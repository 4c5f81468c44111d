claim: A message that was still unread when the daemon stopped is delivered by the next send.
tokens: [mark]

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - id: steer
    send: {to: child, text: "Bear {{ mark }} in mind."}
  - restart: daemon
  - wait: child
  - id: quiet
    expect:
      - request: {contains: "{{ mark }}", count: 0}
      - log: {task: child, kind: turn_end, count: 1}
  - send: {to: child, text: Carry on.}
  - wait: child

expect:
  - id: delivered
    request: {task: child, contains: ["{{ mark }}", Carry on.]}
  - log: {task: child, kind: user, contains: "{{ mark }}", count: 1}

controls:
  - {without: steer, breaks: delivered}
