claim: With the CLI's default settings, a message entered during a turn joins that turn.
limits: The terminal route sets Grok to steer, so this scenario sets its documented default again.
modes: [scripted, live]
via: terminal
tokens: [mark]
home:
  grok:
    .grok/config.toml: |
      ui.follow_up_behavior = "queue"

steps:
  - spawn: {name: main, tier: full, prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - id: steer
    send: {to: main, text: "Remember {{ mark }}."}
  - release: work
  - wait: main

expect:
  - id: same-turn
    log: {task: main, kind: user, contains: "{{ mark }}", turn: 1}

controls:
  - {without: steer, breaks: same-turn}

known:
  - cli: grok
    fails: same-turn
    why: The message waits for the turn to end unless ui.follow_up_behavior is "steer".
