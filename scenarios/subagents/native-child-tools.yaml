claim: The CLI's own sub-agent can call an MCP tool that its parent has installed, even beside a server that fails to start.
modes: [scripted, live]
tokens: [mark]
vars: {job: Use the notes server's jot tool on}
mcp:
  notes: {tools: {jot: {read_only: true}}}
  flimsy: {command: [sh, -c, exit 1]}

model:
  - when: Delegate this .*"(?P<text>.+)"
    subagent: "{{ text }}"
  - task: parent/1
    when: jot tool on (?P<text>tok-\w+)
    mcp: {server: notes, tool: jot, arguments: {text: "{{ text }}"}}

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: Delegate this to one sub-agent of your own, word for word. "{{ job }} {{ mark }}."
  - wait: parent
  - wait: parent/1

expect:
  - id: effect
    file: {path: ~/mcp-notes.log, contains: "{{ mark }}"}
  - log: {task: parent/1, kind: tool_result, tool: jot, status: completed}
  - log: {task: parent, kind: tool_call, tool: jot, count: 0}

controls:
  - {set: {job: Use no tool and repeat}, breaks: effect}
