claim: A parent that was interrupted in its terminal can stop the child that it dispatched, for good.
limits: The interrupt alone leaves the child running, since a task is meant to outlive its host. It takes `dispatch cancel`.
modes: [scripted, live]
via: terminal
vars: {stop: cancel}
files:
  task.txt: Please run `{{ gate('work') }} && touch late.txt`.

steps:
  - spawn:
      name: parent
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier full --name child -f task.txt && {{ gate('parent') }}`.
  - reach: parent
  - reach: work
  - cancel: parent
  - send: {to: parent, text: "Please run `dispatch {{ stop }} child` and nothing else."}
  - wait: parent
  - release: work
  - wait: parent/1

expect:
  - id: stopped # A surviving command would get through the gate.
    gate: {name: work, passed: false}
  - file: {path: late.txt, exists: false}
  - log: {task: parent, kind: turn_end, status: aborted, count: 1}
  - log: {task: parent/1, kind: turn_end, status: aborted, count: 1}
  - log: {task: parent/1, kind: turn_end, status: completed, count: 0}

controls:
  - {set: {stop: status}, breaks: stopped}
