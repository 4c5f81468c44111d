claim: A built-in sub-agent of Codex has its own inbox, which its parent cannot empty, also inside a task.
clis: [codex]
modes: [scripted, live]
matrix:
  role: [host, task]
tokens: [word]
vars: {as_child: ""}
files:
  secret.txt: "{{ word }}"
  brief.md: Please run `cat secret.txt`
  parent.sh: |
    echo "$CODEX_THREAD_ID" > parent.id
  child.sh: |
    {{ as_child }}
    dispatch spawn codex --tier full -f brief.md && dispatch wait
    {{ gate('collected') }}
    dispatch inbox > child.txt

model:
  - {task: parent, when: Delegate, shell: sh parent.sh && echo Known.}
  - {task: parent, when: Known\., subagent: {prompt: Please run `sh child.sh`, background: true}}

steps:
  - spawn:
      name: parent
      as: "{{ role }}"
      tier: full
      prompt: >-
        Run `sh parent.sh` yourself. Delegate `sh child.sh` to a built-in sub-agent in the
        background, and end your turn.
  - reach: collected
  - send: {to: parent, text: Please run `dispatch inbox > parent.txt`}
  - id: tried
    expect:
      - file: {path: parent.txt, matches: .}
  - release: collected
  - id: done
    expect:
      - file: {path: child.txt, matches: .}

expect:
  - id: kept
    file: {path: parent.txt, lacks: "{{ word }}"}
  - file: {path: child.txt, contains: "{{ word }}"}
  - log: {task: parent/1, kind: tool_call, contains: child.sh}

controls:
  - {set: {as_child: export CODEX_THREAD_ID=$(cat parent.id)}, breaks: kept}
