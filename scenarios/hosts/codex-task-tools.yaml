claim: A Codex task can ask, tell and list its answers by MCP, although its sandbox blocks the socket.
clis: [codex]
matrix:
  tier: [read, work]
tokens: [answer]

model:
  - {task: child, when: Begin, mcp: {server: dispatch, tool: ask, arguments: {question: Which port?}}}
  - {task: child, when: Please list, mcp: {server: dispatch, tool: answers}}
  - task: child
    when: 'Please tell (?P<who>[\w-]+)'
    mcp: {server: dispatch, tool: tell, arguments: {task: "{{ who }}", note: Port is taken.}}

steps:
  - spawn: {name: sibling, prompt: Hello.}
  - spawn: {name: child, tier: "{{ tier }}", prompt: Begin.}
  - wait: child
  - id: reply
    run: {name: reply, argv: [dispatch, reply, q1, "{{ answer }}"]}
  - wait: child
  - send: {to: child, text: Please list your answers.}
  - wait: child
  - send: {to: child, text: "Please tell {{ tasks.sibling.id }}."}
  - wait: child
  - send: {to: sibling, text: Carry on.}
  - wait: sibling

expect:
  - id: answered
    log: {task: child, kind: tool_result, contains: [Which port?, "{{ answer }}"]}
  - log: {task: sibling, kind: user, contains: Port is taken.}

controls:
  - {without: reply, breaks: answered}
