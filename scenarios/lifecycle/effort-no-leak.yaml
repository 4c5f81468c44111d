claim: One dispatched child's effort reaches neither its later sibling nor its parent.
vars:
  unusual: {claude: low, codex: xhigh, grok: low} # Not the default.
  choice: ""

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      effort: high
      prompt: >-
        Please run `dispatch spawn {{ cli }} --effort {{ unusual }} Hello && dispatch wait
        && dispatch spawn {{ cli }} {{ choice }} Hello`.
  - wait: parent
  - wait: parent/2

expect:
  - given: true
    request: {task: parent/1, effort: "{{ unusual }}"}
  - given: true
    request: {task: parent/2}
  - id: sibling
    request: {task: parent/2, effort: "{{ unusual }}", count: 0}
  - request: {task: parent, effort: high, count: 2}

controls:
  - {set: {choice: "--effort {{ unusual }}"}, breaks: sibling}
