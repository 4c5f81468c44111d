claim: A model that reads the guide adds `--caller` without being told, when its session variable is lost.
clis: [grok]
modes: [live]
vars: {lost: GROK_SESSION_ID}
files:
  remote: |
    #!/bin/sh
    exec env -u {{ lost }} dispatch "$@"

steps:
  - spawn:
      name: host
      as: host
      tier: full
      prompt: >-
        Here you must run dispatch as `./remote`. Read `./remote guide`, then start a grok
        sub-agent that says hello. Do not wait for it.
  - wait: host
  - run: {name: stop, argv: [dispatch, daemon, stop, --force]}

expect:
  - given: true
    log: {task: host, kind: tool_call, contains: spawn}
  - id: adopted
    log: {task: host, kind: tool_call, contains: [spawn, --caller]}

controls:
  - {set: {lost: NOTHING}, breaks: adopted}
