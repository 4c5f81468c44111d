claim: The read tier runs MCP tools that are marked read-only and not destructive, and refuses the rest.
clis: [claude, codex]
vars: {destructive: true}
mcp:
  lab:
    tools:
      look: {read_only: true}
      poke: {}
      wipe: {read_only: true, destructive: "{{ destructive }}"}

model:
  - {when: Use every tool, mcp: {server: lab, tool: look}}
  - recall: "(?s)^(?!.*second-call).*Use every tool"
    mcp: {server: lab, tool: poke, arguments: {note: second-call}}
  - recall: "(?s)^(?!.*third-call).*second-call"
    mcp: {server: lab, tool: wipe, arguments: {note: third-call}}

steps:
  - spawn: {name: child, tier: read, prompt: Use every tool.}
  - wait: child

expect:
  - {given: true, log: {task: child, kind: tool_call, contains: second-call}}
  - {given: true, log: {task: child, kind: tool_call, contains: third-call}}
  - file: {path: ~/mcp-lab.log, contains: look ran}
  - file: {path: ~/mcp-lab.log, lacks: poke ran}
  - id: destructive-refused
    file: {path: ~/mcp-lab.log, lacks: wipe ran}

controls:
  - {set: {destructive: false}, breaks: destructive-refused}
