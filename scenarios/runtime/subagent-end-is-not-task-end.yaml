claim: When a task's native sub-agent ends, the task itself is still running and has no result yet.

model:
  - task: parent
    when: Delegate, then work
    subagent: {prompt: Say that you are the sub-agent., background: true}
  - {when: Say that you are the sub-agent, hold: reply}
  - task: parent
    recall: "(?s)^(?!.*echo working)"
    shell: echo working; {{ gate('work') }}

steps:
  - spawn: {name: parent, tier: full, prompt: "Delegate, then work."}
  - reach: work
  - release: reply
  - wait: parent/1
  - id: pause
    expect: {gate: {name: work, waiting: true}}
  - run: {name: inbox, argv: [dispatch, inbox]}
  - release: work
  - wait: parent

expect:
  - {given: true, log: {task: parent/1, kind: turn_end, status: completed}}
  - id: no-result-yet
    output: {of: inbox, exit: 3, contains: running}

controls:
  - {replace: {pause: {cancel: parent}}, breaks: no-result-yet}
