claim: A command that ends after a stop opens no new turn, and a later prompt still works.
limits: Through dispatch the command is killed, so only a terminal that leaves it running gets a late result.
modes: [scripted, live]
via: [dispatch, terminal]
tokens: [mark]

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - id: stop
    cancel: child
  - release: work
  - wait: child
  - send: {to: child, text: "Please run `echo {{ mark }} > later.txt`."}
  - wait: child

expect:
  - id: quiet # Only the later prompt's turn gets to its end.
    log: {task: child, kind: turn_end, status: completed, count: 1}
  - log: {task: child, kind: user, contains: "{{ mark }}", turn: 2}
  - file: {path: later.txt, contains: "{{ mark }}"}

controls:
  - {without: stop, breaks: quiet}
