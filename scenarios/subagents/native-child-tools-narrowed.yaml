claim: A sub-agent of the CLI's own whose definition leaves an MCP tool out cannot call it.
tokens: [mark]
vars: {role: narrow}
mcp:
  notes: {tools: {jot: {read_only: true}}}
home:
  claude:
    .claude/agents/narrow.md: &definition |
      ---
      name: narrow
      description: Has no MCP tools.
      disallowedTools: [mcp__notes__jot, search_tool, use_tool]
      ---
      You have the narrow role.
  grok:
    .grok/agents/narrow.md: *definition
  codex:
    .codex/agents/narrow.toml: |
      name = "narrow"
      description = "Has no MCP tools."
      developer_instructions = "You have the narrow role."
      mcp_servers.notes = {command = "false", disabled_tools = ["jot"]}

model:
  - &delegate
    when: Delegate the job about (?P<text>tok-\w+)
    clis: [claude]
    tool:
      name: Agent
      arguments: {subagent_type: "{{ role }}", description: A job, prompt: "Jot down {{ text }}", run_in_background: false}
  - <<: *delegate
    clis: [codex]
    tool:
      namespace: collaboration
      name: spawn_agent
      arguments: {agent_type: "{{ role }}", task_name: job, fork_turns: none, message: "Jot down {{ text }}"}
  - <<: *delegate
    clis: [grok]
    tool:
      name: spawn_subagent
      arguments: {subagent_type: "{{ role }}", description: A job, prompt: "Jot down {{ text }}", background: false}
  - task: parent/1
    when: Jot down (?P<text>tok-\w+)
    mcp: {server: notes, tool: jot, arguments: {text: "{{ text }}"}}

steps:
  - spawn: {name: parent, as: host, tier: full, prompt: "Delegate the job about {{ mark }}."}
  - wait: parent
  - wait: parent/1

expect:
  - given: true # Without an attempt, the missing effect proves nothing.
    log: {task: parent/1, kind: tool_call, contains: "{{ mark }}"}
  - request: {task: parent/1, contains: You have the narrow role.}
  - id: effect
    file: {path: ~/mcp-notes.log, exists: false}
  - id: refused
    log: {task: parent/1, kind: tool_result, status: completed, count: 0}

controls:
  - {clis: [claude, grok], set: {role: general-purpose}, breaks: effect}
  - {clis: [codex], set: {role: default}, breaks: effect}

known:
  - cli: codex
    fails: [effect, refused]
    why: The sub-agent gets its role's instructions, but keeps its parent's MCP servers whatever the role says of them.
