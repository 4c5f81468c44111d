claim: The CLI's own sub-agent runs a tool on the model and effort that its parent chose, and the parent's own stay as they were.
via: [dispatch, terminal]
vars: {chosen: "{{ models[1] }}"}

model:
  - when: Delegate the job
    subagent: {prompt: Please run `touch made.txt`., model: "{{ chosen }}", effort: low}

steps:
  - spawn: {name: parent, as: host, tier: full, model: "{{ models[0] }}", effort: high, prompt: Delegate the job.}
  - wait: parent
  - wait: parent/1
  - send: {to: parent, text: Hello again.}
  - wait: parent

expect:
  - id: model
    request: {task: parent/1, model: "{{ models[1] }}", count: 2}
  - id: effort
    request: {task: parent/1, effort: low, count: 2}
  - log: {task: parent/1, kind: tool_call, contains: made.txt}
  - file: {path: made.txt}
  - id: unchanged
    request: {task: parent, contains: Hello again., model: "{{ models[0] }}", effort: high}

controls:
  - {set: {chosen: "{{ models[0] }}"}, breaks: model}

known:
  - {cli: grok, fails: effort, why: Its tool for starting a sub-agent takes a model but no effort.}
