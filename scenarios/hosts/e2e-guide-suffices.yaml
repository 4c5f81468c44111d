claim: A model given only the guide works out how to spawn, collect, follow up and cancel.
modes: [live]
tokens: [word]
vars: {source: secret.txt}
files:
  secret.txt: The codeword is {{ word }}

steps:
  - spawn:
      name: host
      as: host
      tier: full
      prompt: |
        Read `dispatch guide`. Have a full-tier {{ cli }} sub-agent report what {{ source }} says;
        do not read it yourself. Once you have its report, tell the same sub-agent to run
        `{{ gate('more') }}`, and end your turn without waiting for that.
  - reach: more
  - wait: host
  - send: {to: host, text: Stop that sub-agent.}
  - wait: host
  - release: more

expect:
  - id: collected
    log: {task: host, kind: tool_result, contains: [<result>, "{{ word }}"]}
  - log: {task: host/1, kind: user, turn: 2}
  - gate: {name: more, passed: false}

controls:
  - {set: {source: missing.txt}, breaks: collected}
