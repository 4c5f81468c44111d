claim: Stopping a parent task stops the child that it dispatched, for good.
modes: [scripted, live]
files:
  task.txt: Please run `{{ gate('work') }} && touch late.txt`.

steps:
  - spawn:
      name: parent
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier full -f task.txt && {{ gate('parent') }}`.
  - reach: parent
  - reach: work
  - id: stop
    cancel: parent
  - release: work
  - release: parent
  - wait: parent/1
  - wait: parent

expect:
  - id: stopped # A surviving command would get through the gate.
    gate: {name: work, passed: false}
  - file: {path: late.txt, exists: false}
  - log: {task: parent, kind: turn_end, status: aborted, count: 1}
  - log: {task: parent/1, kind: turn_end, status: aborted, count: 1}
  - log: {task: parent/1, kind: turn_end, status: completed, count: 0}

controls:
  - {without: stop, breaks: stopped}
