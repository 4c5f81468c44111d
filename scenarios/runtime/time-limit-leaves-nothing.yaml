claim: When a task's time limit passes, all its processes end, however they were started.
needs: [slow, nohup, setsid]
files:
  strays.sh: |
    {{ gate('ampersand') }} &
    nohup {{ gate('nohup') }} >/dev/null 2>&1 &
    (setsid {{ gate('setsid') }} &)
    (env -i setsid {{ gate('no-environment') }} &)
timeout: 60

steps:
  - spawn:
      name: child
      tier: full
      prompt: Please run `sh strays.sh >/dev/null 2>&1; {{ gate('work') }}`.
      timeout: 15
  - reach: work
  - reach: ampersand
  - reach: nohup
  - reach: setsid
  - reach: no-environment
  - id: expiry
    wait: child

expect:
  - {id: gone, gate: {name: no-environment, waiting: false}}
  - gate: {name: setsid, waiting: false}
  - gate: {name: nohup, waiting: false}
  - gate: {name: ampersand, waiting: false}
  - gate: {name: work, waiting: false}
  - log: {task: child, kind: turn_end, status: aborted, count: 1}

controls:
  - {without: expiry, breaks: gone}
