claim: Going from read to full and back keeps the session and its memory, and only the full turn writes.
tokens: [word]
vars: {last_tier: read}

steps:
  - spawn: {name: child, tier: read, prompt: "Remember {{ word }}. Please run `touch first`."}
  - wait: child
  - send: {to: child, tier: full, text: "Please run `touch second`."}
  - wait: child
  - send: {to: child, tier: "{{ last_tier }}", text: "Please run `touch third`."}
  - wait: child

expect:
  - {given: true, log: {task: child, kind: tool_call, contains: touch first}}
  - {given: true, log: {task: child, kind: tool_call, contains: touch third}}
  - file: {path: first, exists: false}
  - file: {path: second}
  - id: read-again
    file: {path: third, exists: false}
  - log: {task: child, kind: turn_end, status: completed, count: 3}
  - request: {task: child, contains: ["{{ word }}", touch third]}

controls:
  - {set: {last_tier: full}, breaks: read-again}
