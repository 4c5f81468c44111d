claim: Esc cancels the turn that is running in the terminal.
modes: [scripted, live]
via: terminal

steps:
  - spawn: {name: main, tier: full, prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - id: press
    keys: {to: main, press: esc}
  - {id: ended, timeout: 12, expect: {log: {task: main, kind: turn_end}}}

expect:
  - id: aborted
    log: {task: main, kind: turn_end, status: aborted}

controls:
  - {replace: {press: {release: work}}, breaks: aborted}

known:
  - {cli: grok, versions: ">1.0.5", fails: ended, why: Only Ctrl+C cancels a turn.}
