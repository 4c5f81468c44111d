habits:
  oldest: 1.0.5
  kinds: [type, subtype, method, params.update.sessionUpdate]
  logs: .grok/sessions/*/*/[uce]*.jsonl
  failure: '"output": "(?:exit: [1-9]|[^"]{0,80}(?i:error|denied|reject|cancel|blocked|failed|not executed|not allowed))'
  keep: {session: [result.sessionId, sessionId, session_id]}
  prompt:
    ask: session/prompt
    params: {sessionId: "{{session}}", prompt: [{type: text, text: "{{text}}"}]}
  approvals:
    - when: {method: session/request_permission}
      id: id
      allow: {outcome: {outcome: selected, optionId: allow-once}}
      deny: {outcome: {outcome: selected, optionId: reject-once}, _meta: {followup_message: mk-reason-from-the-host}}
  resources:
    /models:
      data:
        - {id: grok-4.6, api_backend: responses, context_window: 200000, supports_reasoning_effort: true, reasoning_effort: high,
           reasoning_efforts: [{value: high, label: High, default: true}, {value: low, label: Low}]}
  hook_events: [SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure, PermissionDenied, SubagentStart,
    SubagentStop, Stop, StopFailure, PreCompact, PostCompact, SessionEnd]
  ordered_hooks: [UserPromptSubmit, PreToolUse, PostToolUse, Stop]
  verbs:
    shell: &shell [{tool: run_terminal_command, input: {command: "{{1}}", description: A command}}]
    escalate: *shell
    read: [{tool: read_file, input: {target_file: "{{1}}"}}]
    write: [{tool: write, input: {file_path: "{{work}}/{{1}}", content: "new\n"}}]
    mcp: [{tool: use_tool, input: {tool_name: "{{1}}__{{2}}", tool_input: "{{3}}"}}]
    agent: [{tool: spawn_subagent, input: {prompt: "{{1}}", description: A task, background: false}}]
  rewrite:
    '\b(call|fc|msg|rs|resp)_[0-9a-f]{12,}': <id>
    '\b(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,? \w+ \d+, \d{4}': <date>
    'duration_ms\W+\d+': duration_ms
  noise:
    - 'reply session/list sessions title[= ]'
    - 'environment .* (\w+_PROXY|\w+_proxy)='
    - 'header (traceparent|x-grok-agent-id)='
    - 'stderr .*<date>.*(WARN|ERROR)'

parts:
  always:
    env:
      XAI_API_KEY: "{{key}}"
      GROK_MODELS_BASE_URL: "{{url}}/v1"
      GROK_XAI_API_BASE_URL: "{{url}}/v1"
      GROK_CLI_CHAT_PROXY_BASE_URL: "{{url}}/v1"
      GROK_DISABLE_AUTOUPDATER: "1"
      GROK_FOLDER_TRUST: "0"
    values:
      client: {protocolVersion: 1, clientCapabilities: {}}
      mode: {yoloMode: false, autoMode: false}
  print:
    runs: [{args: [-p, go-main, --output-format, streaming-json, "{{flags}}"]}]
  first request:
    use: [wire]
    runs: [{args: [-p, go-main, "{{flags}}"], until: asked-main}]
  bypass:
    flags: [--always-approve]
  protocol:
    runs:
      - args: ["{{flags}}", agent, --no-leader, stdio]
        stop: true
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {ask: session/new, params: {cwd: "{{work}}", mcpServers: [], _meta: "{{mode}}"}}
          - {prompt: go-main}
  every hook:
    use: [hooked]
    files: {~/.grok/hooks/mine.json: {hooks: {$hooks: user}}}
