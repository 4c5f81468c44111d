parts:
  servers:
    use: [mcp calls, calls, bypass]
    record: [event, stderr]
    env: {MY_SETTING: plain}
    files:
      .codex/config.toml: {mcp_servers: {project: {$server: project}}}
      ~/.codex/config.toml:
        mcp_servers:
          rich: {$server: rich, env: {GIVEN: given}, env_vars: [MY_SETTING], startup_timeout_sec: 60}
          web: {url: "{{url}}/mcp/web", bearer_token_env_var: SURVEY_KEY, http_headers: {X-Given: given}}
          chatty: {$server: chatty}
          dead: {$server: dead}
          my-odd_name: {$server: my-odd.name}
          disabled: {url: "{{url}}/mcp/disabled", enabled: false}
          filtered: {url: "{{url}}/mcp/filtered", disabled_tools: [ping]}
          elder: {url: "{{url}}/mcp/elder"}
          paged: {url: "{{url}}/mcp/paged"}
          schemas: {url: "{{url}}/mcp/schemas"}
          unions: {url: "{{url}}/mcp/unions"}
          booleans: {url: "{{url}}/mcp/booleans"}
          drafts: {url: "{{url}}/mcp/drafts"}
          strict: {$server: strict, type: stdio, description: Mine}
          streaming: {url: "{{url}}/mcp/streaming"}
          partial: {url: "{{url}}/mcp/partial"}
    scripts:
      main:
        - {tool: list_mcp_resources, input: {server: rich}}
        - {tool: read_mcp_resource, input: {server: rich, uri: "note://one"}}
    runs:
      - args: [app-server, -c, approval_policy=never, -c, sandbox_mode=danger-full-access]
        talk:
          - {ask: initialize, params: {clientInfo: {name: survey, version: "1"}}}
          - {send: {method: initialized}}
          - {ask: thread/start}
          - {prompt: go-warm}
          - {after: [listed-rich, listed-web, listed-schemas], prompt: go-main}
situations:
  hooks:
    about: a hook on every event, and hooks from every place and with each kind of matcher
    use: [hooked, project, output, calls, bypass, print]
    record: [order, environment]
    files:
      ~/.codex/hooks.json: {hooks: {$hooks: user}}
      ~/.codex/config.toml:
        notify: [sh, -c, 'printf %s "$1" > {{trace}}/hook-0-notify', "-"]
        mcp_servers: {web: {url: "{{url}}/mcp/web", required: true}}
      .codex/config.toml: {hooks: {Stop: [{hooks: [{$hook: project-config}]}]}}
      .codex/hooks.json:
        hooks:
          SessionStart: [{matcher: startup, hooks: [{$hook: project}]}, {matcher: resume, hooks: [{$hook: on-resume}]}]
          UserPromptSubmit: [{hooks: [{$hook: async, async: true}, {$hook: with-timeout, timeout: 60, statusMessage: Wait}]}]
          PreToolUse:
            - {matcher: Bash, hooks: [{$hook: matcher-exact}]}
            - {matcher: Edit|Write, hooks: [{$hook: matcher-alternatives}]}
            - {matcher: apply_patch, hooks: [{$hook: matcher-patch}]}
            - {matcher: mcp__.*, hooks: [{$hook: matcher-regex}]}
            - {matcher: mcp__web__ping, hooks: [{$hook: matcher-mcp-tool}]}
            - {matcher: "*", hooks: [{$hook: matcher-star}]}
    scripts:
      main:
        - pwd
        - ls nothing
        - {do: [write, docs/new.md], makes: docs/new.md}
        - do: [mcp, web, ping, {}]
        - {name: a command from code, tool: exec, input: 'text(await tools.exec_command({cmd: "pwd"}))'}
    each:
      untrusted: {about: "hooks in every place, which nobody has marked as trusted"}
      trusted: {trust_hooks: true}
  hook files:
    about: hooks.json written in other ways
    use: [hooked, output, print]
    trust_hooks: true
    each:
      extra-keys:
        about: hooks.json with keys, events and types that Codex does not use
        files:
          ~/.codex/hooks.json: {description: Mine, hooks: {Stop: [{hooks: [{$hook: user}]}]}}
          .codex/hooks.json: {$schema: x, version: 1, hooks: {Notification: [{hooks: [{$hook: project}]}], Stop: [{matcher: "", description: Mine, hooks: [{$hook: project, name: mine}, {type: prompt, prompt: Check}]}]}}
      old-feature-name:
        files: {~/.codex/config.toml: {features: {codex_hooks: true}}, ~/.codex/hooks.json: &stop {hooks: {Stop: [{hooks: [{$hook: user}]}]}}}
      bypass-flag: {trust_hooks: false, flags: [--dangerously-bypass-hook-trust], files: {~/.codex/hooks.json: *stop}}
  hook trust:
    about: the key and hash under which a hook is trusted
    use: [client]
    record: [setting, method]
    files: {~/.codex/hooks.json: *stop}
    runs:
      - args: [app-server]
        talk: [{ask: initialize, params: {$arguments: "{{client}}"}}, {ask: hooks/list, params: {cwds: ["{{work}}"]}, topic: setting}]
  hook effects:
    about: hooks that block, allow, rewrite and add context
    use: [hook effects, calls, protocol]
    record: [shown, layout, cache, event]
    trust_hooks: true
    values: {thread: {sandbox: workspace-write, approvalPolicy: on-request}}
    files:
      ~/.codex/config.toml: {features: {codex_hooks: true}}
      ~/.codex/hooks.json:
        hooks:
          SessionStart: [{hooks: [{$hook: effects}, {$hook: plain}, {$hook: long}]}]
          UserPromptSubmit: [{hooks: [{$hook: effects}, {$hook: plain}]}]
          PreToolUse: &effects [{hooks: [{$hook: effects}]}]
          PermissionRequest: *effects
          PostToolUse: *effects
          Stop: *effects
  mcp:
    about: MCP servers from every place, with odd names, schemas and results
    use: [servers]
    each:
      default: {scripts: {main: [{do: [search, tool]}]}}
      third-party: {files: {~/.codex/config.toml: {model: glm-5}}}
  mcp start:
    about: exec with an MCP server that takes time to start
    use: [print]
    record: [tool, event, server]
    flags: [-m, glm-5]
    timed: true
    files: {~/.codex/config.toml: {mcp_servers: {slow: {url: "{{url}}/mcp/slow"}}}}
    each:
      quick: {servers: {slow: {delay: 0.2}}}
      slow: {about: exec with an MCP server that takes 3.5 s to start, waits: true, servers: {slow: {delay: 3.5}}}
  # Some versions list a skill by its name alone.
  skills:
    about: instruction files, skills and agent roles from every place and in every form
    use: [wire]
    record: [context, event, stderr]
    runs: [{args: [exec, --json, "$mine $manual /prompts:mine go-main"], cwd: sub}]
    files:
      ~/.codex/config.toml:
        project_doc_fallback_filenames: [TEAM.md]
        skills: {config: [{path: "{{home}}/.agents/skills/off/SKILL.md", enabled: false}]}
        agents: {declared: {description: mk-agent-role-in-config}}
      ~/.codex/AGENTS.md: mk-user-agents-md
      ../AGENTS.md: mk-agents-md-above-the-repository
      ../shared/AGENTS.md: "mk-symlinked-agents-md\n{{page}}\nmk-end-of-long-agents-md"
      sub/AGENTS.override.md: mk-agents-override-md
      sub/AGENTS.md: mk-overridden-agents-md
      sub/deep/AGENTS.md: mk-agents-md-below-the-folder
      CLAUDE.md: mk-claude-md
      ~/.codex/prompts/mine.md: mk-custom-prompt
      ~/.codex/agents/mine.toml: {name: mine, description: mk-user-agent-role, developer_instructions: Help., model_reasoning_effort: low}
      .codex/agents/ours.toml: {name: ours, description: mk-project-agent-role, developer_instructions: Help., sandbox_mode: read-only}
      ../shared/role.toml: {name: linked, description: mk-symlinked-agent-role, developer_instructions: Help.}
      .codex/agents/extra.toml: {name: extra, description: mk-agent-role-with-extra-keys, developer_instructions: Help., version: "1", color: red}
      ~/.agents/skills/user/SKILL.md: "---\nname: mine\ndescription: mk-description-of-a-skill\n---\nmk-body-of-user-skill\n"
      ~/.agents/skills/listed/SKILL.md: "---\nname: mk-user-skill\ndescription: A skill\n---\nBody\n"
      ~/.agents/skills/off/SKILL.md: "---\nname: mk-disabled-skill\ndescription: A skill\n---\nBody\n"
      ~/.codex/skills/old/SKILL.md: "---\nname: mk-skill-in-codex-home\ndescription: A skill\n---\nBody\n"
      ~/.claude/skills/other/SKILL.md: "---\nname: mk-skill-in-dot-claude\ndescription: A skill\n---\nBody\n"
      .agents/skills/project/SKILL.md: "---\nname: mk-project-skill\ndescription: A skill\nmetadata: {short-description: mk-short-description}\nallowed-tools: [Bash]\n---\nBody\n"
      .codex/skills/codex/SKILL.md: "---\nname: mk-project-skill-in-dot-codex\ndescription: A skill\n---\nBody\n"
      sub/.agents/skills/below/SKILL.md: "---\nname: mk-skill-in-the-current-subfolder\ndescription: A skill\n---\nBody\n"
      .agents/skills/mk-skill-without-front-matter/SKILL.md: "Body\n"
      .agents/skills/mk-skill-without-a-name/SKILL.md: "---\ndescription: A skill\n---\nBody\n"
      .agents/skills/folded/SKILL.md: "---\nname: mk-skill-with-folded-description\ndescription: >\n  Two lines,\n  A skill\n---\nBody\n"
      .agents/skills/colon/SKILL.md: "---\nname: mk-skill-with-colon-in-description\ndescription: Use when: A skill\n---\nBody\n"
      .agents/skills/crlf/SKILL.md: "---\r\nname: mk-skill-with-crlf\r\ndescription: A skill\r\n---\r\nBody\r\n"
      .agents/skills/bom/SKILL.md: "\uFEFF---\nname: mk-skill-with-bom\ndescription: A skill\n---\nBody\n"
      .agents/skills/long/SKILL.md: "---\nname: long\ndescription: {{paragraph}} mk-end-of-long-skill-description\n---\nBody\n"
      .agents/skills/longer/SKILL.md: "---\nname: mk-skill-with-very-long-description\ndescription: A skill {{paragraph}}{{paragraph}}\n---\nBody\n"
      .agents/skills/manual/SKILL.md: "---\nname: manual\ndescription: mk-skill-for-the-user-only\n---\nmk-body-of-skill-for-the-user-only\n"
      .agents/skills/manual/agents/openai.yaml: "policy: {allow_implicit_invocation: false}\n"
      .agents/skills/group/inner/SKILL.md: "---\nname: mk-skill-two-folders-deep\ndescription: A skill\n---\nBody\n"
      ../shared/linked/SKILL.md: "---\nname: mk-symlinked-user-skill\ndescription: A skill\n---\nBody\n"
      ../shared/near/SKILL.md: "---\nname: mk-symlinked-project-skill\ndescription: A skill\n---\nBody\n"
      ../shared/file.md: "---\nname: mk-skill-whose-file-is-a-symlink\ndescription: A skill\n---\nBody\n"
    links:
      AGENTS.md: ../shared/AGENTS.md
      ~/.agents/skills/linked: ../shared/linked
      .agents/skills/near: ../shared/near
      .agents/skills/file/SKILL.md: ../shared/file.md
      ~/.codex/agents/linked.toml: ../shared/role.toml
    each:
      default: {}
      third-party: {files: {~/.codex/config.toml: {model: glm-5}}}
  sub-agents:
    about: the model starts a sub-agent
    use: [wire, calls, every hook, bypass, print]
    record: [event]
    files:
      AGENTS.md: mk-project-agents-md
      ~/.codex/config.toml: {developer_instructions: mk-developer-instructions}
      ~/.codex/agents/mine.toml: {name: mine, description: Mine, developer_instructions: mk-instructions-of-the-agent-role, model_reasoning_effort: low}
    scripts:
      main: [{do: [agent, mine, go-child]}, {say: mk-answer-to-main, after: [hanging-child]}]
      child: [pwd, {hang: true}]
    each:
      default: {}
      older: {use: [older model]}
  plugin:
    about: a plugin installed from a local marketplace
    use: [hooked]
    record: [context, stdout, stderr, server, environment, event]
    files:
      ../market/.agents/plugins/marketplace.json: {name: market, plugins: [{name: kit, source: {source: local, path: ./kit}}]}
      ../market/kit/.codex-plugin/plugin.json: {name: kit, version: 1.0.0, description: mk-plugin-description, skills: ./skills/, mcpServers: ./.mcp.json}
      ../market/kit/.mcp.json: {mcpServers: {packed: {$server: plugin, cwd: ., required: true}}}
      ../market/kit/skills/packed/SKILL.md: "---\nname: packed\ndescription: mk-plugin-skill\n---\nmk-body-of-plugin-skill\n"
      ../market/kit/hooks/hooks.json: {description: Mine, hooks: {UserPromptSubmit: [{hooks: [{$hook: plugin}]}]}}
    runs:
      - {name: add, args: [plugin, marketplace, add, "{{root}}/market"]}
      - {name: install, args: [plugin, add, kit@market]}
      - {args: [exec, --json, --dangerously-bypass-hook-trust, "$kit:packed go-main"]}
