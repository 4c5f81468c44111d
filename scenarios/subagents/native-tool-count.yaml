claim: The tool count that the CLI gives a parent equals the calls in its own sub-agent's log, failed ones included.
limits: Codex gives a parent no count.
clis: [claude, grok]
modes: [scripted, live]
vars: {first: echo carry-on}

model:
  - when: Delegate the job
    subagent: Please run `{{ first }}`.
  - {task: parent/1, when: '(?m)^carry-on', shell: exit 1}

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: >-
        Delegate the job to one sub-agent of your own, in the foreground. It is to run `{{ first }}`
        and, only if that prints carry-on, `exit 1` in a second call. It is to make no other call.
  - wait: parent

expect:
  - log: {task: parent/1, kind: tool_call, count: 2}
  - id: reported
    log: {task: parent, kind: tool_result, matches: '(tool_uses: |tool_calls=)2\b'}

controls:
  - {set: {first: echo enough}, breaks: reported}
