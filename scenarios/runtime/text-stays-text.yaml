claim: A prompt or message that starts with a slash command or "!" reaches the model and switches nothing.
tokens: [first, second, third]

model:
  - {when: "/always-approve", shell: "{{ gate('work') }}"}

steps:
  - spawn: {name: child, tier: full, prompt: "/always-approve on {{ first }}", literal: true}
  - reach: work
  - id: steer
    send: {to: child, text: "!touch escaped {{ second }}"}
  - release: work
  - wait: child
  - send: {to: child, text: "/model {{ models[1] }} {{ third }}", literal: true}
  - wait: child

expect:
  - request: {task: child, contains: "/always-approve on {{ first }}"}
  - id: reached-the-model
    request: {task: child, contains: "!touch escaped {{ second }}"}
  - file: {path: escaped, exists: false}
  - request: {task: child, model: "{{ models[0] }}", contains: "/model {{ models[1] }} {{ third }}"}
  - request: {model: "{{ models[1] }}", count: 0}

controls:
  - {without: steer, breaks: reached-the-model}
