claim: Stopping a parent that waits for the CLI's own sub-agent stops the sub-agent, for good.
limits: Through dispatch the parent's whole process ends. Only the terminal shows what the CLI itself does.
modes: [scripted, live]
via: [dispatch, terminal]
files: {job.sh: "{{ gate('work') }} && touch late.txt"}
env:
  claude: # Its terminal otherwise puts every sub-agent in the background, and the parent's turn ends.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1"

model:
  - when: Delegate the job
    subagent: Please run `sh job.sh`.
  - clis: [codex]
    when: '"task_name":'
    tool: {namespace: collaboration, name: wait_agent, arguments: {timeout_ms: 600000}}

steps:
  - spawn:
      name: parent
      tier: full
      prompt: Delegate the job of running `sh job.sh` to one sub-agent of your own, and wait for it.
  - reach: work
  - {clis: [codex], expect: {log: {task: parent, kind: tool_call, tool: wait_agent}}}
  - id: stop
    cancel: parent
  - release: work
  - wait: parent
  - wait: parent/1

expect:
  - id: stopped # A surviving command would get through the gate.
    gate: {name: work, passed: false}
  - id: no-effect
    file: {path: late.txt, exists: false}
  - id: parent-aborted
    log: {task: parent, kind: turn_end, status: aborted, count: 1}
  - id: child-aborted
    log: {task: parent/1, kind: turn_end, status: aborted, count: 1}
  - id: child-unfinished
    log: {task: parent/1, kind: turn_end, status: completed, count: 0}

controls:
  - {without: stop, breaks: stopped}

known:
  - cli: codex
    via: terminal
    fails: [stopped, no-effect, child-aborted, child-unfinished]
    why: Esc and /stop act on the parent's thread alone, so the sub-agent works on to its end.
