situations:
  help:
    about: "`--help` of every command"
    record: [command, help]
    help: []
  flags:
    about: flags and values that some version has taken, listed or not
    record: [accepted]
    tries:
      - packed: true
        words: [--agent x, "--agents {}", --allow x, --allowedTools x, --always-approve, --yolo, --dangerously-skip-permissions, --continue, --cwd x, --debug, --deny x,
          --disable-web-search, --disallowed-tools x, --effort low, --reasoning-effort low, --fork-session, --include-partial-messages, "--json-schema {}",
          -m x, --max-turns 1, --no-alt-screen, --no-auto-update, --no-memory, --experimental-memory, --no-plan, --no-subagents, --no-wait-for-background,
          --output-format plain, --output-format json, --output-format streaming-json, --output-format streaming-messages-json,
          --permission-mode default, --permission-mode acceptEdits, --permission-mode auto, --permission-mode dontAsk,
          --permission-mode bypassPermissions, --permission-mode plan, --prompt-file x, --rules x, --append-system-prompt x,
          --sandbox x, --session-id x, --system-prompt x, --system-prompt-override x, --tools x, --trust, --verbatim]
      - {before: [agent], packed: true, words: [-m x, --reasoning-effort low, --always-approve, --agent-profile x, --plugin-dir x, --no-leader]}
  acp:
    about: an ACP client's calls, and two turns
    use: [wire, calls, project, output]
    record: [method, reply, catalog, setting]
    approve: true
    scripts: {main: [{think: mk-thinking-of-the-model, do: [shell, docker run app]}]}
    runs:
      - args: [agent, --no-leader, stdio]
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}, topic: setting}
          - {ask: _x.ai/models/list, topic: catalog}
          - {ask: session/new, params: {cwd: "{{work}}", mcpServers: [], _meta: {rules: mk-rules-of-the-session}}, topic: setting}
          - {prompt: go-main}
          - {ask: session/set_config_option, params: {sessionId: "{{session}}", configId: reasoning_effort, value: low}}
          - {ask: session/set_model, params: {sessionId: "{{session}}", modelId: grok-4.6}}
          - {ask: session/set_mode, params: {sessionId: "{{session}}", modeId: plan}}
          - {prompt: go-second}
          - {ask: session/list}
          - {ask: session/close, params: {sessionId: "{{session}}"}}
  print:
    about: "`grok -p` with nothing set, then resumed"
    use: [wire, output, calls, short turn]
    record: [log]
    runs:
      - {args: [-p, go-main, --output-format, streaming-json]}
      - {name: resume, args: [-p, go-resume, --continue, --output-format, json]}
      - {name: messages, args: [-p, go-messages, --output-format, streaming-messages-json]}
  model:
    about: the first request, with other settings
    use: [first request]
    record: [context]
    each:
      custom:
        files: {~/.grok/config.toml: {models: {default: mine}, model: {mine: {model: glm-5, base_url: "{{url}}/mine", api_key: from-config, api_backend: responses, context_window: 100000}}}}
      flags: {use: [build server], flags: [--reasoning-effort, low, --rules, mk-rules-flag, --disallowed-tools, write]}
      flag-values: {use: [schemas], flags: ["--json-schema={{newer_schema}}", "--rules=- mk-rule-that-starts-with-a-dash", "--allow=Bash(git log:*)", --cwd=.]}
  opt-out:
    about: telemetry, web search, sub-agents and plans are turned off
    opt_out: true
    use: [wire, print]
    record: [host]
    env: {GROK_TELEMETRY_ENABLED: "false", GROK_TURN_SUMMARY: "0"}
    flags: [--disable-web-search, --no-subagents, --no-plan]
  interactive:
    about: the terminal interface, with a prompt, a second one and /exit
    use: [wire, short turn, every hook]
    record: [context]
    waits: true
    runs:
      - args: [--always-approve, go-main]
        terminal: true
        talk: [{see: mk-answer-to-main, type: go-second}, {see: mk-answer-to-second, type: /exit}]
  hooks:
    about: a hook on every event, and hooks from every place and with each kind of matcher
    use: [every hook, project, calls, bypass, print]
    record: [order, environment]
    files:
      ~/.claude/settings.json: {hooks: {Stop: [{hooks: [{$hook: claude-settings}]}]}}
      ~/.grok/config.toml: {hooks: {Stop: [{hooks: [{$hook: config}]}]}}
      .grok/hooks/ours.json:
        hooks:
          Stop: [{hooks: [{$hook: project}]}]
          PreToolUse:
            - {matcher: Bash, hooks: [{$hook: matcher-claude-name}]}
            - {matcher: run_terminal_command, hooks: [{$hook: matcher-exact}]}
            - {matcher: Edit|Write, hooks: [{$hook: matcher-alternatives}]}
    scripts:
      main: [pwd, ls nothing, {do: [read, a.txt]}, {do: [write, new.txt], makes: new.txt}, {do: [agent, go-child]}]
  hook effects:
    about: hooks that block, allow, rewrite and add context
    use: [hook effects, calls, protocol]
    files:
      ~/.grok/hooks/mine.json:
        hooks: {SessionStart: &both [{hooks: [{$hook: effects}, {$hook: plain}]}], UserPromptSubmit: *both, PreToolUse: &effects [{hooks: [{$hook: effects}]}], PostToolUse: *effects, Stop: *effects}
  mcp:
    about: MCP servers from every place, with odd names, schemas and results
    use: [mcp calls, calls]
    files:
      .mcp.json: {mcpServers: {project: {$server: project}}}
      ~/.claude.json: {mcpServers: {claude: {type: http, url: "{{url}}/mcp/claude"}}}
      ~/.grok/config.toml:
        mcp_servers:
          rich: {$server: rich, env: {GIVEN: given}}
          chatty: {$server: chatty}
          dead: {$server: dead}
          my-odd_name: {$server: my-odd.name}
          web: {url: "{{url}}/mcp/web", headers: {X-Given: given}}
          elder: {url: "{{url}}/mcp/elder"}
          paged: {url: "{{url}}/mcp/paged"}
          schemas: {url: "{{url}}/mcp/schemas"}
          drafts: {url: "{{url}}/mcp/drafts"}
          strict: {$server: strict, type: stdio, description: Mine}
          streaming: {url: "{{url}}/mcp/streaming"}
          partial: {url: "{{url}}/mcp/partial"}
    runs:
      - args: [agent, --no-leader, stdio]
        stop: true
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {ask: session/new, params: {cwd: "{{work}}", mcpServers: [], _meta: {yoloMode: true}}, until: {method: _x.ai/mcp_initialized}}
          - {prompt: go-main}
  skills:
    about: instruction files, skills and commands from every place
    use: [project]
    record: [context]
    scripts: {main: [{do: [read, sub/a.txt]}]}
    runs: [{args: [-p, /user go-main]}]
    files:
      AGENTS.md: mk-project-agents-md
      CLAUDE.md: mk-project-claude-md
      sub/AGENTS.md: mk-agents-md-in-a-subfolder
      ~/.grok/AGENTS.md: mk-user-agents-md
      ~/.claude/CLAUDE.md: mk-user-claude-md
      .grok/rules/one.md: mk-project-rule
      .claude/rules/one.md: mk-rule-in-dot-claude
      .cursor/rules/one.md: mk-rule-in-dot-cursor
      ~/.grok/skills/user/SKILL.md: "---\nname: user\ndescription: mk-user-skill\n---\nmk-body-of-user-skill $ARGUMENTS\n"
      ~/.agents/skills/common/SKILL.md: "---\nname: common\ndescription: mk-skill-in-dot-agents\n---\nBody\n"
      ~/.claude/skills/other/SKILL.md: "---\nname: other\ndescription: mk-skill-in-dot-claude\n---\nBody\n"
      .grok/skills/project/SKILL.md: "---\nname: project\ndescription: mk-project-skill\n---\nBody\n"
      .grok/skills/crlf/SKILL.md: "\uFEFF---\r\nname: crlf\r\ndescription: mk-skill-with-bom-and-crlf\r\n---\r\nBody\r\n"
      .grok/skills/colon/SKILL.md: "---\nname: colon\ndescription: Use when: mk-skill-with-colon-in-description\n---\nBody\n"
      ../shared/linked/SKILL.md: "---\nname: linked\ndescription: mk-symlinked-skill\n---\nBody\n"
      .claude/commands/ours.md: "---\ndescription: mk-command-in-dot-claude\n---\nBody\n"
      .grok/agents/ours.md: "---\nname: ours\ndescription: mk-project-agent\n---\nBody\n"
    links: {.grok/skills/linked: ../shared/linked}
    each:
      trusted: {}
      untrusted: {env: {GROK_FOLDER_TRUST: null}}
  permissions:
    about: commands and tools under a permission mode, with allow, ask and deny rules
    use: [protocol, everyday commands, file tools]
    record: [call, result]
    files:
      ~/.grok/config.toml:
        permission: {allow: ["Bash(npm test*)", "Bash(git commit *)", "Edit(docs/**)"], ask: ["Bash(docker *)"], deny: ["Bash(npm publish*)", "Read(.env)", "Read(secrets/**)"]}
    each:
      ask: {use: [odd commands]}
      auto: {values: {mode: {autoMode: true}}, record: [side, model, body]}
      always-approve: {values: {mode: {yoloMode: true}}}
      sandbox: {values: {mode: {yoloMode: true}}, flags: [--sandbox, workspace]}
  tools:
    about: the built-in tools, called as a model calls them
    use: [shell habits, calls, bypass, print]
    scripts:
      main:
        - do: [read, missing.txt]
        - {tool: search_replace, input: {file_path: edit-me.txt, old_string: old, new_string: new}}
        - {tool: grep, input: {pattern: needle, path: sub/deep}}
        - {tool: list_dir, input: {target_directory: sub}}
        - {tool: no_such_tool}
  compaction:
    about: /compact, then another turn
    use: [every hook, project]
    record: [context, side, model, body, layout]
    files: {AGENTS.md: mk-project-agents-md}
    runs:
      - args: [agent, --no-leader, stdio]
        stop: true
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {ask: session/new, params: {cwd: "{{work}}", mcpServers: []}}
          - {prompt: go-main}
          - {prompt: /compact}
          - {prompt: go-after}
  errors:
    about: the server fails
    use: [server errors, output]
    waits: true
    scripts: {refused: [{fail: 400}, {say: mk-answer-after-400}]}
    each:
      "429": {runs: [{args: [-p, go-main, --output-format, json], may_end: true}]}
      dropped: {runs: [{args: [-p, go-dropped, --output-format, json], may_end: true}]}
      "400": {runs: [{args: [-p, go-refused, --output-format, json], may_end: true}]}
  nested:
    about: a session goes from print mode to the terminal and back, in the environment that the CLI gives its own commands
    use: [nested, bypass, remote terminal]
    runs:
      - {args: [-p, go-main, --output-format, streaming-json, "{{flags}}"]}
      - {name: terminal, args: [--resume, "{{session}}", go-terminal], inherits: exported, terminal: true, talk: [{see: mk-answer-to-terminal, type: /exit}]}
      - {name: back, args: [-p, go-back, --resume, "{{session}}"], inherits: exported, until: asked-back}
  gateway:
    about: streams as gateways spell them
    use: [gateway streams]
    runs:
      - args: [agent, --no-leader, stdio]
        stop: true
        may_end: true
        talk: [{ask: initialize, params: {$arguments: "{{client}}"}}, {ask: session/new, params: {cwd: "{{work}}", mcpServers: [], _meta: {yoloMode: true}}},
          {prompt: go-main}, {prompt: go-unnamed}, {prompt: go-thinking}, {prompt: go-after}]
      - {name: uncounted, args: [-p, go-uncounted, --output-format, json], may_end: true}
      - {name: pinged, args: [-p, go-pinged, --output-format, json], may_end: true}
