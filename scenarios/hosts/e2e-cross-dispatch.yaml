claim: Each CLI, as host, can spawn each of the three, is woken, collects, follows up and cancels.
limits: The scripted host follows its receipt. Codex is an app-server client here, so it gets the doorbell.
with: [claude, codex, grok]
timeout: 90
tokens: [from_claude, from_codex, from_grok]
vars: {stop: cancel}
files:
  claude.md: Please run `{{ gate('claude') }}; cat claude.txt`
  codex.md: Please run `{{ gate('codex') }}; cat codex.txt`
  grok.md: Please run `{{ gate('grok') }}; cat grok.txt`
  claude.txt: "{{ from_claude }}"
  codex.txt: "{{ from_codex }}"
  grok.txt: "{{ from_grok }}"
  claude-more.md: Please run `{{ gate('claude-more') }}` as a follow-up.
  codex-more.md: Please run `{{ gate('codex-more') }}` as a follow-up.
  grok-more.md: Please run `{{ gate('grok-more') }}` as a follow-up.

model:
  - {task: host, when: 'Please run `(?P<command>for [^`]+)`', shell: "{{ command }}"}
  - {task: host, clis: [claude], when: <task-notification>, shell: dispatch inbox}
  - task: host
    clis: [claude]
    when: with run_in_background|</result>|Nothing new yet
    shell: dispatch wait
    background: true
  - task: host
    clis: [grok]
    when: start `(?P<watch>dispatch watch [^`]+)` with your monitor
    tool: {name: monitor, arguments: {command: "{{ watch }}", description: News, persistent: true}}
  - {task: host, when: 'finished turn 1\. Run `dispatch inbox`', shell: dispatch inbox}
  - {task: host, say: Noted.}

steps:
  - spawn:
      name: host
      as: host
      tier: full
      prompt: Please run `for a in claude codex grok; do dispatch spawn $a --name $a --tier full -f $a.md; done`
  - wait: host
  - reach: claude
  - reach: codex
  - reach: grok
  - release: claude
  - release: codex
  - release: grok
  - id: collected # Nobody has prompted the host since its turn ended.
    expect:
      - log: {task: host, kind: tool_result, contains: "{{ from_claude }}"}
      - log: {task: host, kind: tool_result, contains: "{{ from_codex }}"}
      - log: {task: host, kind: tool_result, contains: "{{ from_grok }}"}
  - wait: host
  - send:
      to: host
      text: Please run `for a in claude codex grok; do dispatch send $a -f $a-more.md; done > sent.txt`
  - reach: claude-more
  - reach: codex-more
  - reach: grok-more
  - wait: host
  - send:
      to: host
      text: Please run `for a in claude codex grok; do dispatch {{ stop }} $a; done > stopped.txt`
  - wait: host
  - release: claude-more
  - release: codex-more
  - release: grok-more

expect:
  - id: cancelled-claude
    gate: {name: claude-more, passed: false}
  - id: cancelled-codex
    gate: {name: codex-more, passed: false}
  - id: cancelled-grok
    gate: {name: grok-more, passed: false}
  - log: {task: host, kind: tool_result, contains: "{{ from_claude }}", count: 1}
  - log: {task: host, kind: tool_result, contains: "{{ from_codex }}", count: 1}
  - log: {task: host, kind: tool_result, contains: "{{ from_grok }}", count: 1}
  - log: {task: host/1, kind: assistant, turn: 1, contains: "{{ from_claude }}"}
  - log: {task: host/2, kind: assistant, turn: 1, contains: "{{ from_codex }}"}
  - log: {task: host/3, kind: assistant, turn: 1, contains: "{{ from_grok }}"}
  - log: {task: host/1, kind: user, turn: 2, contains: as a follow-up}
  - log: {task: host/2, kind: user, turn: 2, contains: as a follow-up}
  - log: {task: host/3, kind: user, turn: 2, contains: as a follow-up}
  - log: {task: host/1, kind: turn_end, turn: 2, status: aborted}
  - log: {task: host/2, kind: turn_end, turn: 2, status: aborted}
  - log: {task: host/3, kind: turn_end, turn: 2, status: aborted}

controls:
  - {set: {stop: status}, breaks: cancelled-claude}

known:
  - {cli: pi, fails: collected, why: Nothing can wake it once its turn has ended.}
