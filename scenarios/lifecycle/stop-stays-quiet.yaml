claim: A command that would end after a stop opens no new turn, and a later prompt still works.
tokens: [mark]

model:
  - {when: Start the job, shell: "{{ gate('job') }}", background: true}
  - {when: '(?i)background|session ID', recall: '\A(?![\s\S]*echo tok-)', hold: answer}

steps:
  - spawn: {name: child, tier: full, prompt: Start the job.}
  - reach: job
  - reach: answer
  - id: stop
    cancel: child
  - release: job
  - release: answer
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
