claim: Stopping the daemon by force ends all the processes of its tasks, however they were started.
modes: [scripted, live]
needs: [nohup, setsid]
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
    run: {name: stop, argv: [dispatch, daemon, stop, --force]}

expect:
  - {id: gone, gate: {name: no-environment, waiting: false}}
  - gate: {name: setsid, waiting: false}
  - gate: {name: nohup, waiting: false}
  - gate: {name: ampersand, waiting: false}
  - gate: {name: work, waiting: false}

controls:
  - replace: {stop: {run: {name: stop, argv: [sh, -c, "! dispatch daemon stop"]}}} # It is refused.
    breaks: gone
