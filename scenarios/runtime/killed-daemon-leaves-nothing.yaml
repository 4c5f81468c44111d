claim: When the daemon is killed, all the processes of its tasks end too, however they were started.
needs: [linux, nohup, setsid]
files:
  strays.sh: |
    {{ gate('ampersand') }} &
    nohup {{ gate('nohup') }} >/dev/null 2>&1 &
    (setsid {{ gate('setsid') }} &)
    (env -i setsid {{ gate('no-environment') }} &)

steps:
  - spawn:
      name: child
      tier: full
      prompt: Please run `sh strays.sh >/dev/null 2>&1; {{ gate('work') }}`.
  - reach: work
  - reach: ampersand
  - reach: nohup
  - reach: setsid
  - reach: no-environment
  - id: stop
    kill: daemon
  - id: gone
    timeout: 12
    expect:
      - gate: {name: no-environment, waiting: false}
      - gate: {name: setsid, waiting: false}
      - gate: {name: nohup, waiting: false}
      - gate: {name: ampersand, waiting: false}
      - gate: {name: work, waiting: false}

controls:
  - {without: stop, breaks: gone}
