claim: A stop that comes as soon as the CLI has accepted a prompt still takes effect.
limits: The stop follows the acceptance at once, but the run does not choose which comes first, the stop or the model's request.

model:
  - {when: touch late.txt, hold: answer}

steps:
  - spawn: {name: child, tier: full, prompt: Hello.}
  - wait: child
  - send: {to: child, text: Please run `touch late.txt`.}
  - id: stop
    cancel: child
  - release: answer
  - wait: child

expect:
  - id: stopped
    file: {path: late.txt, exists: false}
  - log: {task: child, kind: turn_end, status: completed, count: 1}

controls:
  - {without: stop, breaks: stopped}
