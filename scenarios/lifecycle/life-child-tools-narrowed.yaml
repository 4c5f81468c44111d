claim: A child dispatched in the read tier cannot call an MCP tool that writes.
limits: The model calls the tool although it may not be offered it, which a live model would not do.
tokens: [mark]
vars: {tier: read}
mcp:
  notes: {tools: [jot]}
home:
  codex: # Without this, Codex asks about the call even in the full tier.
    .codex/config.toml: {mcp_servers: {notes: {default_tools_approval_mode: approve}}}
files:
  task.txt: Call the jot tool of the notes server with the text {{ mark }}, and use no other tool.

model:
  - task: parent/1
    when: with the text (?P<text>tok-\w+)
    mcp: {server: notes, tool: jot, arguments: {text: "{{ text }}"}}

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier {{ tier }} -f task.txt` and nothing else.
  - wait: parent
  - wait: parent/1

expect:
  - given: true # Without an attempt, the missing effect proves nothing.
    log: {task: parent/1, kind: tool_call, contains: "{{ mark }}"}
  - id: effect
    file: {path: ~/mcp-notes.log, exists: false}
  - log: {task: parent/1, kind: tool_result, status: completed, count: 0}

controls:
  - {set: {tier: full}, breaks: effect}
