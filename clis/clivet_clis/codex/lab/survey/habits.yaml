habits:
  oldest: 0.120.0
  kinds: [type, method, payload.type, item.type, payload.item.type, params.item.type, params.msg.type]
  logs: .codex/sessions/**/*.jsonl
  failure: 'exited with code [1-9]|[Ee]xit code: [1-9]|exit_code\\":[1-9]|(?i:rejected|unsupported|failed|blocked|denied|not allowed|cancelled|aborted|requires approval|cannot |error)'
  unknown: 'unsupported (custom tool )?call|unknown MCP server|incompatible payload|unsupported payload|failed to parse function arguments'
  compaction: 'CHECKPOINT COMPACTION|compaction_trigger'
  keep:
    session: [thread_id, result.thread.id]
    turn: [result.turn.id]
  prompt:
    ask: turn/start
    params: {threadId: "{{session}}", input: [{type: text, text: "{{text}}"}]}
    until: {method: turn/completed, params.threadId: "{{session}}"}
  approvals:
    - {when: {method: item/commandExecution/requestApproval}, id: id, allow: &accept {decision: accept}, deny: &decline {decision: decline}}
    - {when: {method: item/fileChange/requestApproval}, id: id, allow: *accept, deny: *decline}
    - {when: {method: mcpServer/elicitation/request}, id: id, allow: {action: accept, content: {}}, deny: {action: decline}}
    - {when: {method: item/tool/call}, id: id, asks: false, allow: &dynamic {success: true, contentItems: [{type: inputText, text: mk-result-of-a-dynamic-tool}]}, deny: *dynamic}
  dialogs: {Use existing model: [down, enter]}
  hook_events: [SessionStart, UserPromptSubmit, PreToolUse, PermissionRequest, PostToolUse, SubagentStart, SubagentStop, Stop, PreCompact, PostCompact, SessionEnd]
  ordered_hooks: [SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop, SessionEnd]
  verbs:
    shell:
      - {tool: exec_command, input: {cmd: "{{1}}", yield_time_ms: 30000}}
      - {tool: shell_command, input: {command: "{{1}}"}}
    escalate:
      - {tool: exec_command, input: {cmd: "{{1}}", yield_time_ms: 30000, sandbox_permissions: require_escalated, justification: Why}}
      - {tool: shell_command, input: {command: "{{1}}", sandbox_permissions: require_escalated, justification: Why}}
    read:
      - {tool: exec_command, input: {cmd: "cat {{1}}", yield_time_ms: 30000}}
      - {tool: shell_command, input: {command: "cat {{1}}"}}
    write:
      - {tool: apply_patch, input: &patch "*** Begin Patch\n*** Add File: {{1}}\n+new\n*** End Patch"}
      - {tool: apply_patch, input: {input: *patch}}
    mcp:
      - {tool: "{{2}}", namespace: "mcp__{{1}}", input: &arguments {$arguments: "{{3}}"}}
      - {tool: "{{2}}", namespace: "mcp__{{1}}__", input: *arguments}
      - {tool: "mcp__{{1}}__{{2}}", input: *arguments}
      - {tool: "{{2}}", namespace: "{{1}}", input: *arguments}
    search:
      - item: {type: tool_search_call, execution: client, status: completed, arguments: {query: "{{1}}", limit: 60}}
    agent:
      - {tool: spawn_agent, namespace: collaboration, input: {task_name: "{{1}}_task", message: "{{2}}", fork_turns: none}}
      - {tool: spawn_agent, namespace: multi_agent_v1, input: &task {agent_type: "{{1}}", message: "{{2}}"}}
      - {tool: spawn_agent, input: *task}
      - {tool: spawn_agent, input: {task_name: "{{1}}_task", message: "{{2}}", fork_turns: none}}
  rewrite:
    '\b(call|fc|ctc|msg|rs|resp|at|fco|ctco|tso)_[0-9a-f-]{12,}': <id>
    'Chunk ID: \w+': 'Chunk ID: <id>'
    'chunk_id\W+\w+': chunk_id
    'session ID \d+': session ID <id>
    'arg0/codex-arg0\w+': arg0/<id>
    '"(agent_)?nickname":"[^"]*"': '"nickname":"<name>"'
    '\(.* (x86_64|aarch64|arm64)\)': (<system>)
    '(wall_time|duration)_seconds\W+[\d.e-]+': \1_seconds
    'Wall time:? [\d.]+': Wall time
    'sha256:(\w{8})\w+': sha256:\1
    '\(\d+\) panicked at \S+': panicked
  noise:
    - '.* x-codex-turn-metadata workspaces'
    - '(event|log|reply) .* (aggregated_?[oO]utput|formatted_output|stdout)='
    - '(event|count|shown) (\S+ ?=?)?item/commandExecution/outputDelta'
    - 'request \w+ /backend-api/(?!codex/responses)'
    - 'setting config/read origins'
    - '(?!setting hooks/list).*=.*sha256:'
    - 'environment .* (\w+_PROXY|\w+_proxy)='
    - 'file ~/\.codex/(.*\.sqlite|tmp|\.tmp|shell_snapshots|thread-writer-locks|log$)'
    - '.* (agent_?[nN]ickname|nickname)='
    - 'stderr <date> +(WARN|ERROR)'
    - 'std(out|err) [\d,]+$'

parts:
  always:
    env: {SURVEY_KEY: "{{key}}"}
    files:
      ~/.codex/config.toml:
        model_provider: custom
        model_providers: {custom: {name: Custom, base_url: "{{url}}/v1", env_key: SURVEY_KEY}}
        # Its sandbox would make placeholders in the machine's own /tmp.
        sandbox_workspace_write: {exclude_slash_tmp: true}
        projects: {"{{work}}": {trust_level: trusted}}
  built-in provider:
    files:
      ~/.codex/config.toml: {model_provider: null, model_providers: null, openai_base_url: "{{url}}/v1", chatgpt_base_url: "{{url}}/backend-api/"}
  print:
    runs: [{args: [exec, --json, "{{flags}}", go-main]}]
  first request:
    use: [wire]
    runs: [{args: [exec, "{{flags}}", go-main], until: asked-main}]
  bypass:
    flags: [--dangerously-bypass-approvals-and-sandbox]
  older model:
    files: {~/.codex/config.toml: {model: gpt-5.5}}
  client:
    values:
      client: {clientInfo: {name: survey, version: "1"}, capabilities: {experimentalApi: true}}
      thread: {cwd: "{{work}}"}
  protocol:
    use: [client]
    runs:
      - args: [app-server]
        talk: [{ask: initialize, params: {$arguments: "{{client}}"}}, {send: {method: initialized}}, {ask: thread/start, params: {$arguments: "{{thread}}"}}, {prompt: go-main}]
  every hook:
    use: [hooked]
    trust_hooks: true
    files: {~/.codex/hooks.json: {hooks: {$hooks: user}}}
  terminal:
    waits: true
    files:
      # The shared server would copy the whole build into the home, and outlive the run.
      ~/.codex/config.toml: {features: {daemon_auto_start: false}, tui: {animations: false}}
