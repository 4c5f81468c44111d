claim: With its session variable lost a host is `user`; `--caller` restores a private inbox and wake-ups.
clis: [claude, grok]
tokens: [word]
vars: {option: --caller ssh:one}
files:
  secret.txt: "{{ word }}"
  brief.md: Please run `{{ gate('work') }}; cat secret.txt`
  remote: |
    #!/bin/sh
    exec env -u CLAUDE_CODE_SESSION_ID -u GROK_SESSION_ID dispatch "$@"
  start.sh: |
    ./remote spawn {{ cli }} --name unnamed Hello. > /dev/null
    ./remote spawn {{ cli }} --name private --tier full -f brief.md {{ option }} > /dev/null
    echo Started.

model:
  - {task: host, clis: [claude], when: Started\., shell: "./remote wait {{ option }}", background: true}
  - task: host
    clis: [grok]
    when: Started\.
    tool: {name: monitor, arguments: {command: "./remote watch {{ option }}", description: News}}
  - {task: host, when: '<task-notification>|Run `dispatch inbox`', shell: "./remote inbox {{ option }}"}

steps:
  - spawn: {name: host, as: host, tier: full, prompt: Please run `sh start.sh`}
  - wait: host
  - reach: work
  - run: {name: person, argv: [dispatch, status]}
  - id: private
    timeout: 1
    expect:
      - output: {of: person, contains: unnamed, lacks: private}
  - release: work
  - id: woken
    expect:
      - log: {task: host, kind: tool_result, contains: "{{ word }}"}
  - wait: host
  - run: {name: rest, argv: [dispatch, wait]}

expect:
  - log: {task: host, kind: tool_result, contains: unnamed, count: 0}
  - output: {of: rest, contains: unnamed}

controls:
  - {set: {option: ""}, breaks: private}
