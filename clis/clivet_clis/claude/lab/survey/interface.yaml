situations:
  help:
    about: "`--help` of every command"
    record: [command, help]
    help: [remote-control]
  flags:
    about: flags and values that some version has taken, listed or not
    record: [accepted]
    tries:
      - packed: true
        before: [-p]
        words: [--add-dir x, --agent x, "--agents {}", --allow-dangerously-skip-permissions, --allowedTools x,
          --allowed-tools x, --append-system-prompt x, --append-system-prompt-file x, --autocompact auto, --bare,
          --betas x, --brief, --channels x, --chrome, --continue, --dangerously-load-development-channels x,
          --dangerously-skip-permissions, --debug, --debug-file x, --debug-to-stderr, --disable-slash-commands,
          --disallowedTools x, --disallowed-tools x, --effort low, --effort max, --effort xhigh, --enable-auth-status,
          --enable-auto-mode, --exclude-dynamic-system-prompt-sections, --fallback-model x, --file x, --fork-session,
          --forward-subagent-text, --from-pr 1, --ide, --include-hook-events, --include-partial-messages, --init,
          --init-only, --input-format text, --input-format stream-json, "--json-schema {}", --maintenance,
          --max-budget-usd 1, --max-thinking-tokens 1, --max-turns 1, --mcp-config x, --mcp-debug, --model x, --name x,
          --no-chrome, --no-session-persistence, --output-format text, --output-format json,
          --output-format stream-json, --permission-mode default, --permission-mode acceptEdits,
          --permission-mode plan, --permission-mode auto, --permission-mode dontAsk,
          --permission-mode bypassPermissions, --permission-prompt-tool stdio, --permission-prompts host,
          --plugin-dir x, --plugin-url x, --remote-control-session-name-prefix x, --replay-user-messages, --resume x,
          --resume-session-at x, --rewind-files x, --safe-mode, --session-id x, --setting-sources user, "--settings {}",
          --strict-mcp-config, --system-prompt x, --system-prompt-file x, --system-prompt-snapshot on,
          --teammate-mode tmux, --thinking adaptive, --thinking disabled, --thinking-display summarized, --tools x,
          --verbose]
  flag values:
    about: the values of flags, in the other forms that programs give them
    use: [project]
    record: [context, tool, model]
    each:
      inline:
        runs:
          - until: asked-main
            args: [--print, --model=Sonnet, "--allowedTools=Read Bash(git log:*) mcp__web__*", --max-budget-usd=0.50,
              '--settings={"language": "mk-language-in-inline-settings"}', '--mcp-config={"mcpServers": {}}', --fallback-model=haiku,
              '--agents={"mine": {"description": "mk-agent-in-a-flag", "prompt": "Help.", "tools": ["Read"], "model": "inherit", "color": "red"}}',
              --append-system-prompt, "- mk-system-prompt-that-starts-with-a-dash", --, "--- go-main mk-prompt-that-starts-with-a-dash"]
      files:
        files:
          ../my files/system.md: mk-system-prompt-file
          ../my files/more.md: mk-appended-system-prompt-file
          ../my files/settings.json: "\uFEFF{\"language\": \"mk-language-in-a-file-with-bom\"}\r\n"
          ../my files/mcp.json: {$schema: x, mcpServers: {}}
        runs:
          - until: asked-main
            stdin: "/tmp/a.txt is go-main mk-prompt-that-starts-with-a-path\r\n"
            args: [-p, --system-prompt-file, ../my files/system.md, --append-system-prompt-file, ../my files/more.md,
              --settings, ../my files/settings.json, --mcp-config, ../my files/mcp.json, --add-dir, ../extra/, sub, --tools, "Bash,Read,Task,Glob,LS",
              --disallowed-tools, MultiEdit, "Read(./.env)", --session-id, AAAAAAAA-1111-7111-8111-111111111111]
  variables:
    about: the environment variables that the binary names
    record: [variable]
    names: 'CLAUDE_CODE_[A-Z][A-Z0-9_]+(?=[^\w\0]) ANTHROPIC_[A-Z][A-Z0-9_]+(?=[^\w\0])'
  protocol:
    about: an SDK host's control requests, then two turns
    use: [wire, output, calls, project]
    record: [method, reply, setting, catalog]
    approve: true
    scripts:
      main: [{think: mk-thinking-of-the-model, do: [shell, docker run app]}]
    runs:
      - args: ["{{protocol}}", --replay-user-messages, --include-partial-messages]
        talk:
          - ask: initialize
            topic: catalog
            params:
              appendSystemPrompt: mk-system-prompt-appended-by-sdk
              agents: {helper: {description: mk-agent-from-sdk, prompt: Help.}}
              hooks: {PostToolUse: [{hookCallbackIds: [after]}]}
          - {ask: get_settings, topic: setting}
          - {ask: mcp_status}
          - {prompt: go-main}
          - {prompt: go-second}
          - {ask: set_permission_mode, params: {mode: acceptEdits}}
          - {ask: set_model, params: {model: sonnet}}
          - {ask: set_max_thinking_tokens, params: {max_thinking_tokens: 2048}}
          - {ask: apply_flag_settings, params: {settings: {effortLevel: low}}}
          - {ask: mcp_set_servers, params: {servers: {}}}
          - {ask: interrupt}
          - {ask: no_such_request}
          - send:
              type: user
              message:
                role: user
                content:
                  - {type: image, source: {type: base64, media_type: image/png, data: iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==}}
                  - {type: text, text: go-third}
            until: {type: result}
  local commands:
    about: slash commands in print mode that need no model
    record: [event, stderr]
    runs:
      - args: ["{{protocol}}"]
        talk: [{prompt: /cost}, {prompt: /context}, {prompt: /clear}, {prompt: /no-such-command}]
  subcommands:
    about: "`claude mcp` and `claude auth` as a script uses them"
    record: [stdout, stderr, setting, file]
    runs:
      - {name: add, args: [mcp, add, --scope, project, -e, A=1, --transport, stdio, mine, --, "true", --flag]}
      - {name: auth, args: [auth, status], topic: setting}
  mcp serve:
    about: "`claude mcp serve`"
    record: [event]
    runs:
      - args: [mcp, serve]
        stop: true
        talk:
          - send: {jsonrpc: "2.0", id: 1, method: initialize, params: {protocolVersion: "2025-06-18", capabilities: {}, clientInfo: {name: survey, version: "1"}}}
            until: {id: 1}
          - {send: {jsonrpc: "2.0", id: 2, method: tools/list}, until: {id: 2}}
