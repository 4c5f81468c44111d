claim: The terminal's interrupt key ends the command that the turn was running.
modes: [scripted, live]
via: terminal
vars:
  key: {claude: esc, codex: esc, grok: ctrl-c}

steps:
  - spawn: {name: main, tier: full, prompt: "Please run `{{ gate('work') }} && true`."}
  - reach: work
  - id: press
    keys: {to: main, press: "{{ key }}"}
  - id: abort
    expect: {log: {task: main, kind: turn_end, status: aborted}}
  - {id: ended, timeout: 12, expect: {gate: {name: work, waiting: false}}}

controls:
  - {without: [press, abort], breaks: ended}

known:
  - {cli: codex, fails: ended, why: "The command lives on as a background terminal until /stop."}
