claim: A model collects on a reminder without being told to.
clis: [codex, grok]
modes: [live]
tokens: [word]
vars: {source: secret.txt}
files:
  secret.txt: "{{ word }}"
  brief.md: Please run `{{ gate('work') }}; cat {{ source }}` and report what it prints.

steps:
  - spawn:
      name: host
      as: host
      tier: full
      prompt: >-
        Please run `dispatch spawn {{ cli }} --tier full -f brief.md`. Set up whatever its receipt
        asks for, then end your turn.
  - reach: work
  - wait: host
  - release: work
  - id: obeyed
    expect:
      - log: {task: host, kind: tool_result, contains: <result>}

expect:
  - id: collected
    log: {task: host, kind: tool_result, contains: [<result>, "{{ word }}"], count: 1}

controls:
  - {set: {source: missing.txt}, breaks: collected}
