claim: A dispatched child can call an installed MCP tool.
limits: The server comes from the user's settings. A plugin's is not tried.
modes: [scripted, live]
tokens: [mark]
vars: {tier: full}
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
  - id: effect
    file: {path: ~/mcp-notes.log, contains: "{{ mark }}"}
  - log: {task: parent/1, kind: tool_result, tool: jot, status: completed}
  - log: {task: parent, kind: tool_call, tool: jot, count: 0}

controls:
  - {set: {tier: read}, breaks: effect}
