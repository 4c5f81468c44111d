claim: An idle built-in sub-agent is woken when its background `wait` ends.
clis: [claude]
tokens: [word]
vars: {background: true}
files:
  secret.txt: "{{ word }}"
  brief.md: Please run `{{ gate('work') }}; cat secret.txt`

model:
  - task: host
    when: Delegate
    subagent: {prompt: Please run `dispatch spawn claude --name own --tier full -f brief.md`, background: true}
  - {task: host, say: Noted.}
  - {when: with run_in_background, shell: dispatch wait own, background: "{{ background }}"}
  - {when: '<task-notification>|Run `dispatch inbox`', shell: dispatch inbox own}

# Dispatched children are counted first, so the built-in one is host/2.
steps:
  - spawn: {name: host, as: host, tier: full, prompt: Delegate.}
  - reach: work
  - id: idle
    timeout: 12
    expect:
      - log: {task: host/2, kind: turn_end, status: completed}
  - release: work
  - id: woken
    expect:
      - log: {task: host/2, kind: tool_result, turn: 2, contains: "{{ word }}"}

controls:
  - {set: {background: false}, breaks: idle}
