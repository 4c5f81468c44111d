habits:
  oldest: 2.1.110
  kinds: [type, subtype, request.subtype, event.type, attachment.type]
  logs: .claude/projects/*/**/*.jsonl
  failure: '"is_error": true'
  compaction: '<analysis>.*<summary>'
  uncached: x-anthropic-billing-header
  keep: {session: [session_id]}
  prompt:
    send: {type: user, message: {role: user, content: "{{text}}"}}
    until: {type: result}
  approvals:
    # The host is asked while a PermissionRequest hook runs, and the first answer counts.
    - {when: {request.input.command: touch by-request-allow}, id: request_id, late: true, asks: false, allow: &no {behavior: deny, message: mk-host-decided-in-place-of-the-hook}, deny: *no}
    - {when: {request.input.command: touch by-request-deny}, id: request_id, late: true, asks: false, allow: *no, deny: *no}
    - when: {type: control_request, request.subtype: can_use_tool}
      id: request_id
      allow: {behavior: allow, updatedInput: {}}
      deny: {behavior: deny, message: mk-reason-from-the-host}
    - when: {type: control_request, request.subtype: hook_callback}
      id: request_id
      allow: &context {hookSpecificOutput: {hookEventName: PostToolUse, additionalContext: mk-context-from-sdk-hook}}
      deny: *context
      asks: false
  resources:
    /count_tokens: {input_tokens: 10}
  hook_events: [SessionStart, InstructionsLoaded, UserPromptSubmit, UserPromptExpansion, PreToolUse, PermissionRequest,
    PermissionDenied, PostToolUse, PostToolUseFailure, PostToolBatch, SubagentStart, SubagentStop, TaskCreated,
    TaskCompleted, Stop, StopFailure, PreCompact, PostCompact, SessionEnd]
  ordered_hooks: [SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, Stop, SessionEnd]
  verbs:
    shell: &shell [{tool: Bash, input: {command: "{{1}}"}}]
    escalate: *shell
    read: [{tool: Read, input: {file_path: "{{work}}/{{1}}"}}]
    write: [{tool: Write, input: {file_path: "{{work}}/{{1}}", content: "new\n"}}]
    edit: [{tool: Edit, input: {file_path: "{{work}}/{{1}}", old_string: old, new_string: new}}]
    mcp: [{tool: "mcp__{{1}}__{{2}}", input: {$arguments: "{{3}}"}}]
    skill: [{tool: Skill, input: {skill: "{{1}}", args: mk-skill-argument second}}]
    agent: [{tool: Agent, input: {subagent_type: "{{1}}", description: A task, prompt: "{{2}}", run_in_background: false}}]
  rewrite:
    'cc_version=[^;]*; ': 'cc_version=<version>; '
    'cch=\w+': cch=<id>
    '\b(toolu|msg|sig|req)_\w+': <id>
    '\bb(?=[a-z]*\d|[a-z]{8}\.(?:txt|output))[a-z0-9]{8}\b|(?<=ID: )b\w{8}': <id>
    '/tool-results/[^\s.]+': /tool-results/<name>
    '/plans/[\w-]+\.md': /plans/<name>.md
    'duration_ms(: |>)\d+': duration_ms <time>
    '\d+\.sock': <pid>.sock
    'claude-\d+\b(?![-.])': claude-<uid>
    'claude-code_[\d-]+_': claude-code_<version>_
    '\d+ tokens left': <count> tokens left
  noise:
    - 'hook status-line status-line='
    - 'payload status-line .*=null$'
    - 'telemetry retention_sweep'
    - 'environment .* (CLAUDE_PID|\w+_TOKEN|\w+_SESSION_ID|\w+_PROXY|\w+_proxy)='
    - 'file ~/\.(claude\.json|claude/(backups|sessions|shell-snapshots|session-env|\.last-cleanup|telemetry)|cache|local|npm)'
    - 'request HEAD '

parts:
  always:
    env:
      ANTHROPIC_BASE_URL: "{{url}}"
      ANTHROPIC_API_KEY: "{{key}}"
      CLAUDE_CODE_TMPDIR: "{{root}}/tmp"
      DISABLE_AUTOUPDATER: "1"
      IS_SANDBOX: "1"  # Root may not bypass permissions without it.
    files:
      ~/.claude.json:
        hasCompletedOnboarding: true
        projects: {"{{work}}": {hasTrustDialogAccepted: true}}
        customApiKeyResponses: {approved: [0123456789abcdefghij], rejected: []}
    values:
      stream: [--output-format, stream-json, --verbose]
      protocol: [-p, --input-format, stream-json, --output-format, stream-json, --verbose, --permission-prompt-tool, stdio]
  print:
    runs: [{args: [-p, go-main, "{{stream}}", "{{flags}}"]}]
  first request:
    use: [wire]
    runs: [{args: [-p, go-main, "{{flags}}"], until: asked-main}]
  protocol:
    runs: [{args: ["{{protocol}}", "{{flags}}"], talk: [{prompt: go-main}]}]
  bypass:
    flags: [--permission-mode, bypassPermissions]
  ask:
    flags: [--permission-mode, default]
  every hook:
    use: [hooked]
    files:
      ~/.claude/settings.json: {hooks: {$hooks: user}}
  patient with servers:
    env: {MCP_CONNECTION_NONBLOCKING: "0"}
