claim: Each call that a Codex script makes in code mode is in the log, with its own outcome.
clis: codex
vars: {code: 3}
mcp:
  stub: {tools: {look: {read_only: true}}}

model:
  - when: Run the script
    tool:
      name: exec
      arguments: |
        await tools.exec_command({cmd: "echo ran; exit {{ code }}"});
        await tools.apply_patch("*** Begin Patch\n*** Add File: made\n+x\n*** End Patch");
        await tools.mcp__stub__look({at: "this"});
        text("over")

steps:
  - spawn: {name: child, tier: full, model: gpt-6.3-astra, prompt: Run the script.}
  - wait: child

expect:
  - {given: true, file: {path: made, exists: true}}
  - log: {task: child, kind: tool_call, tool: exec_command, matches: '^echo ran; exit \d$', count: 1}
  - id: failure-seen
    log: {task: child, kind: tool_result, tool: exec_command, status: failed, contains: ran}
  - log: {task: child, kind: tool_result, tool: apply_patch, status: completed, contains: made}
  - log: {task: child, kind: tool_call, tool: mcp__stub__look, contains: at=this}

controls:
  - {set: {code: 0}, breaks: failure-seen}
