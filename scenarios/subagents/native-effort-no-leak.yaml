claim: The effort of one of the CLI's own sub-agents reaches neither its later sibling nor its parent.
limits: Grok's tool for starting a sub-agent takes no effort.
clis: [claude, codex]
vars: {second: an ordinary job}

model:
  - {when: Delegate a light job, subagent: {prompt: Say hello., effort: low}}
  - {when: Delegate an ordinary job, subagent: Say hello.}

steps:
  - spawn: {name: parent, as: host, tier: full, effort: high, prompt: Delegate a light job.}
  - wait: parent
  - wait: parent/1
  - send: {to: parent, text: "Delegate {{ second }}."}
  - wait: parent
  - wait: parent/2

expect:
  - given: true
    request: {task: parent/1, effort: low}
  - given: true
    request: {task: parent/2}
  - id: sibling
    request: {task: parent/2, effort: low, count: 0}
  - request: {task: parent, effort: low, count: 0}

controls:
  - {set: {second: a light job}, breaks: sibling}
