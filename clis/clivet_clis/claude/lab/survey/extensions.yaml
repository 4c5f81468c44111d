parts:
  plugin:
    flags: [--plugin-dir, "{{root}}/plugin"]
    files:
      ../plugin/.claude-plugin/plugin.json: {name: kit, version: 1.0.0, description: A plugin., author: {name: survey}}
  instructions:
    use: [plugin]
    record: [context]
    flags: [--add-dir, "{{root}}/extra"]
    files:
      ~/.claude/CLAUDE.md: "mk-user-claude-md\n@~/imported.md\n"
      ~/imported.md: mk-import-from-the-home
      ~/.claude/rules/mine.md: mk-user-rule
      ../CLAUDE.md: mk-claude-md-in-a-parent-folder
      CLAUDE.md: "mk-project-claude-md\n@docs/imported.md\n<!-- mk-comment-in-claude-md -->\n"
      docs/imported.md: mk-import-in-claude-md
      .claude/CLAUDE.md: mk-claude-md-in-dot-claude
      CLAUDE.local.md: mk-claude-local-md
      AGENTS.md: mk-agents-md-beside-claude-md
      sub/CLAUDE.md: mk-claude-md-in-a-subfolder
      .claude/rules/always.md: mk-project-rule
      .claude/rules/deep/nested.md: mk-rule-in-a-subfolder
      .claude/rules/paths.md: "---\npaths:\n  - \"sub/**/*.txt\"\n---\nmk-rule-for-matching-paths\n"
      .claude/rules/other.md: "---\npaths: \"**/*.rs\"\n---\nmk-rule-for-other-paths\n"
      ../shared/rule.md: mk-symlinked-rule
      ../shared/rules/one.md: mk-rule-in-a-symlinked-folder
      ../extra/CLAUDE.md: mk-claude-md-in-an-added-folder
      ~/.claude/skills/user/SKILL.md: "---\nname: user\ndescription: mk-user-skill\n---\nmk-body-of-user-skill $ARGUMENTS in ${CLAUDE_SKILL_DIR}\n"
      .claude/skills/project/SKILL.md: "---\nname: project\ndescription: mk-project-skill\nallowed-tools: Bash(docker *), Bash(echo *)\n---\nmk-body-of-project-skill !`echo mk-shell-output-in-$0`\n"
      .claude/skills/bare/SKILL.md: "mk-skill-without-front-matter\n"
      .claude/skills/folded/SKILL.md: "---\nname: folded\ndescription: >\n  Two lines,\n  mk-skill-with-folded-description\n---\nBody\n"
      .claude/skills/colon/SKILL.md: "---\nname: colon\ndescription: Use when: mk-skill-with-colon-in-description\nargument-hint: [a] [b]\nversion: 1.0\n---\nBody\n"
      .claude/skills/crlf/SKILL.md: "\uFEFF---\r\nname: crlf\r\ndescription: mk-skill-with-bom-and-crlf\r\n---\r\nBody\r\n"
      .claude/skills/folder/SKILL.md: "---\nname: Other Name\ndescription: mk-skill-named-unlike-its-folder\n---\nmk-body-of-skill-named-unlike-its-folder\n"
      .claude/skills/manual/SKILL.md: "---\nname: manual\ndescription: mk-skill-for-the-user-only\ndisable-model-invocation: true\n---\nmk-body-of-skill-for-the-user-only\n"
      .claude/skills/hidden/SKILL.md: "---\nname: hidden\ndescription: mk-skill-for-the-model-only\nuser-invocable: false\n---\nBody\n"
      .claude/skills/paths/SKILL.md: "---\nname: paths\ndescription: mk-skill-for-matching-paths\npaths: \"sub/**\"\n---\nBody\n"
      .claude/skills/long/SKILL.md: "---\nname: long\ndescription: {{paragraph}} mk-end-of-long-skill-description\nwhen_to_use: mk-when-to-use-a-skill\n---\nBody\n"
      .claude/skills/forked/SKILL.md: "---\nname: forked\ndescription: mk-forking-skill\ncontext: fork\nmodel: haiku\n---\ngo-forked\n"
      .claude/skills/hooked/SKILL.md: "---\nname: hooked\ndescription: A skill.\nhooks: {PostToolUse: [{matcher: Bash, hooks: [{type: command, command: 'sh $HOME/hook.sh skill'}]}]}\n---\nBody\n"
      .claude/skills/group/inner/SKILL.md: "---\nname: inner\ndescription: mk-skill-two-folders-deep\n---\nBody\n"
      sub/.claude/skills/below/SKILL.md: "---\nname: below\ndescription: mk-skill-in-a-subfolder\n---\nBody\n"
      ../extra/.claude/skills/added/SKILL.md: "---\nname: added\ndescription: mk-skill-in-an-added-folder\n---\nBody\n"
      ../shared/linked/SKILL.md: "---\nname: linked\ndescription: mk-symlinked-user-skill\n---\nBody\n"
      ../shared/near/SKILL.md: "---\nname: near\ndescription: mk-symlinked-project-skill\n---\nBody\n"
      ../shared/file.md: "---\nname: file\ndescription: mk-skill-whose-file-is-a-symlink\n---\nBody\n"
      .agents/skills/common/SKILL.md: "---\nname: common\ndescription: mk-skill-in-dot-agents\n---\nBody\n"
      ../plugin/skills/packed/SKILL.md: "---\nname: packed\ndescription: mk-plugin-skill\n---\nmk-body-of-plugin-skill ${CLAUDE_PLUGIN_ROOT}\n"
      ~/.claude/commands/mine.md: "---\ndescription: mk-user-command\n---\nmk-body-of-user-command $ARGUMENTS\n"
      .claude/commands/ours.md: "---\ndescription: mk-project-command\n---\nmk-body-of-project-command mk-first-$0 mk-second-$1 @a.txt $ARGUMENTS\n"
      .claude/commands/team/nested.md: "---\ndescription: mk-command-in-a-subfolder\n---\nmk-body-of-command-in-a-subfolder\n"
      ../shared/command.md: "---\ndescription: mk-symlinked-command\n---\nBody\n"
      ../plugin/commands/tool.md: "---\ndescription: mk-plugin-command\n---\nmk-body-of-plugin-command $ARGUMENTS\n"
      ~/.claude/agents/mine.md: "---\nname: mine\ndescription: mk-user-agent\n---\nBody\n"
      .claude/agents/ours.md: "---\nname: ours\ndescription: mk-project-agent\ntools: Read, Grep, Glob, Bash\nmodel: haiku\nskills: [user]\nhooks: {PreToolUse: [{hooks: [{type: command, command: 'sh $HOME/hook.sh agent'}]}]}\n---\nmk-body-of-project-agent\n"
      .claude/agents/team/deep.md: "---\nname: deep\ndescription: mk-agent-in-a-subfolder\ntools: [Read]\ncolor: red\n---\nBody\n"
      ../shared/agent.md: "---\nname: linked\ndescription: mk-symlinked-agent\n---\nBody\n"
      ../plugin/agents/packed.md: "---\nname: packed\ndescription: mk-plugin-agent\ndisallowedTools: Write\neffort: low\n---\nmk-body-of-plugin-agent\n"
    links:
      .claude/rules/linked.md: ../shared/rule.md
      .claude/rules/linked: ../shared/rules
      ~/.claude/skills/linked: ../shared/linked
      .claude/skills/near: ../shared/near
      .claude/skills/file/SKILL.md: ../shared/file.md
      .claude/commands/linked.md: ../shared/command.md
      .claude/agents/linked.md: ../shared/agent.md
  few extensions:
    use: [plugin, hooked]
    record: [context, server, tool, event, stderr, layout]
    files:
      ~/.claude/CLAUDE.md: mk-user-claude-md
      CLAUDE.md: mk-project-claude-md
      ~/.claude/skills/user/SKILL.md: "---\nname: user\ndescription: mk-user-skill\n---\nBody\n"
      .claude/skills/project/SKILL.md: "---\nname: project\ndescription: mk-project-skill\n---\nBody\n"
      .claude/agents/ours.md: "---\nname: ours\ndescription: mk-project-agent\ntools: Read, Bash\nmodel: haiku\n---\nmk-body-of-project-agent\n"
      ../plugin/skills/packed/SKILL.md: "---\nname: packed\ndescription: mk-plugin-skill\n---\nBody\n"
      ~/.claude/settings.json: {hooks: {UserPromptSubmit: [{hooks: [{$hook: user}]}]}}
      .claude/settings.json: {hooks: {UserPromptSubmit: [{hooks: [{$hook: project}]}]}, permissions: {allow: ["Bash(docker *)"]}}
      .mcp.json: {mcpServers: {project: {type: http, url: "{{url}}/mcp/project"}}}

situations:
  hooks:
    about: a hook on every event, and hooks from every place and with each kind of matcher
    use: [every hook, plugin, project, output, calls, bypass, print, patient with servers]
    record: [order, environment]
    flags: [--include-hook-events, --settings, "{{root}}/flag.json"]
    answers:
      user: [{when: '"SessionStart"', run: 'echo "export FROM_HOOK=mk-variable-from-claude-env-file" >> "$CLAUDE_ENV_FILE"'}]
    files:
      CLAUDE.md: Instructions.
      ~/.claude.json: {mcpServers: {web: {type: http, url: "{{url}}/mcp/web"}}}
      ../flag.json: {hooks: {SessionStart: &flag [{hooks: [{$hook: settings-flag}]}], Stop: *flag}}
      .claude/settings.local.json: {hooks: {SessionStart: &local [{hooks: [{$hook: local}]}], Stop: *local, SessionEnd: *local}}
      ../plugin/hooks/hooks.json:
        description: A plugin's hooks.
        hooks: {SessionStart: &plugin [{hooks: [{$hook: plugin}]}], UserPromptSubmit: *plugin, PostToolUse: *plugin, Stop: *plugin, SessionEnd: *plugin}
      .claude/settings.json:
        hooks:
          SessionStart: [{matcher: startup, hooks: [{$hook: project}]}, {matcher: resume, hooks: [{$hook: on-resume}]}]
          UserPromptSubmit: [{hooks: [{type: http, url: "{{url}}/hook/http"}, {$hook: async, async: true}, {$hook: with-timeout, timeout: 60, statusMessage: Wait}]}]
          PreToolUse:
            - {matcher: Bash, hooks: [{$hook: matcher-exact}, {$hook: if-rule, if: "Bash(echo *)"}]}
            - {matcher: Edit|Write, hooks: [{$hook: matcher-alternatives}, {$hook: if-path, if: "Write(docs/**)"}]}
            - {matcher: "Edit, Write", hooks: [{$hook: matcher-commas}]}
            - {matcher: mcp__.*, hooks: [{$hook: matcher-regex}]}
            - {matcher: mcp__web, hooks: [{$hook: matcher-prefix}]}
            - {matcher: bash, hooks: [{$hook: matcher-lower-case}]}
            - {matcher: Task, hooks: [{$hook: matcher-old-tool-name}]}
            - {matcher: "*", hooks: [{$hook: matcher-star}]}
    scripts:
      main:
        - {do: [shell, echo $FROM_HOOK], after: [listed-web]}
        - ls nothing
        - do: [read, edit-me.txt]
        - do: [edit, edit-me.txt]
        - do: [write, docs/new.md]
        - do: [mcp, web, ping, {}]
        - do: [agent, general-purpose, go-child]
        - {say: mk-answer-to-main, after: [done-child]}
      child: [pwd]
  hook effects:
    about: hooks that block, allow, rewrite and add context
    use: [hook effects, calls, protocol]
    record: [shown, layout, cache, stderr]
    files:
      ~/.claude/settings.json:
        permissions: {ask: ["Bash(touch by-request*)"]}
        hooks:
          SessionStart: [{hooks: [{$hook: effects}, {$hook: plain}, {$hook: long}]}]
          UserPromptSubmit: [{hooks: [{$hook: effects}, {$hook: plain}]}]
          PreToolUse: &effects [{hooks: [{$hook: effects}]}]
          PermissionRequest: *effects
          PostToolUse: *effects
          Stop: *effects
    each:
      default: {use: [ask]}
      bypass: {use: [bypass]}
  hook stops:
    about: hooks that block a prompt or end a turn, and a prompt hook
    use: [output, calls, bypass]
    answers:
      stops:
        - {when: '"UserPromptSubmit"*go-blocked', out: {decision: block, reason: mk-reason-for-blocked-prompt}}
        - {when: '"PostToolUse"', out: {continue: false, stopReason: mk-stop-reason-from-hook}}
    files:
      ~/.claude/settings.json: {hooks: {UserPromptSubmit: &stops [{hooks: [{$hook: stops}]}], PostToolUse: *stops}}
    scripts: {main: [pwd]}
    runs: [{args: ["{{protocol}}", "{{flags}}"], may_end: true, talk: [{prompt: go-blocked}, {prompt: go-main}, {prompt: go-after}]}]
  mcp:
    about: MCP servers from every place, with odd names, schemas and results
    use: [calls, plugin, bypass, patient with servers, mcp calls]
    record: [stderr, reply, method]
    flags: [--mcp-config, "{{root}}/flag.json"]
    env: {MY_SETTING: plain, ENABLE_TOOL_SEARCH: "false"}
    files:
      ../flag.json:
        mcpServers:
          rich: {$server: rich, env: {GIVEN: given, EXPANDED: "${MY_SETTING}", FALLBACK: "${UNSET:-fallback}"}}
          web: {type: http, url: "{{url}}/mcp/web", headers: {X-Given: "${MY_SETTING}"}, headersHelper: 'echo {\"X-Helper\":\"ran\"}'}
          chatty: {$server: chatty}
          dead: {$server: dead}
          my-odd.name: {$server: my-odd.name}
          elder: {type: http, url: "{{url}}/mcp/elder"}
          paged: {type: http, url: "{{url}}/mcp/paged"}
          schemas: {type: http, url: "{{url}}/mcp/schemas"}
          unions: {type: http, url: "{{url}}/mcp/unions"}
          booleans: {type: http, url: "{{url}}/mcp/booleans"}
          drafts: {type: http, url: "{{url}}/mcp/drafts"}
          strict: {$server: strict, type: stdio, description: Mine, disabled: false, autoApprove: []}
          streaming: {type: http, url: "{{url}}/mcp/streaming"}
          partial: {type: http, url: "{{url}}/mcp/partial"}
      .mcp.json: {mcpServers: {project: {$server: project}, disabled: {type: http, url: "{{url}}/mcp/disabled"}}}
      .claude/settings.json: {disabledMcpjsonServers: [disabled]}
      ../plugin/.mcp.json: {mcpServers: {packed: {$server: plugin, env: {ROOT: "${CLAUDE_PLUGIN_ROOT}"}}}}
      ~/.claude.json:
        mcpServers: {user: {type: http, url: "{{url}}/mcp/user"}}
        projects: {"{{work}}": {mcpServers: {local: {type: http, url: "{{url}}/mcp/local"}}}}
    scripts:
      main:
        - {tool: ListMcpResourcesTool}
        - {tool: ReadMcpResourceTool, input: {server: rich, uri: "note://one"}}
    runs:
      - args: ["{{protocol}}", "{{flags}}"]
        talk:
          - {ask: initialize, topic: none}
          - {after: [listed-rich, listed-web], prompt: go-warm}
          - {prompt: go-main}
          - {ask: mcp_status}
          - {prompt: /mcp__rich__greet}
  mcp without a stream:
    about: HTTP MCP servers with sessions, which answer GET with 404, 400 or an empty 200
    use: [calls, bypass, print, patient with servers]
    record: [server]
    env: {ENABLE_TOOL_SEARCH: "false"}
    servers: {absent: {stream: true, other_methods: 404}, bad: {stream: true, other_methods: 400}, empty: {stream: true, other_methods: 200}}
    flags: [--mcp-config, ../flag.json]
    files:
      ../flag.json:
        mcpServers: {absent: {type: http, url: "{{url}}/mcp/absent"}, bad: {type: http, url: "{{url}}/mcp/bad"}, empty: {type: http, url: "{{url}}/mcp/empty"}}
    scripts: {main: [{do: [mcp, absent, ping, {}]}, {do: [mcp, bad, ping, {}]}, {do: [mcp, empty, ping, {}]}]}
  mcp search:
    about: MCP tools behind tool search
    use: [wire, calls, bypass, print, patient with servers]
    env: {ENABLE_TOOL_SEARCH: "true"}
    files:
      ~/.claude.json: {mcpServers: {web: {type: http, url: "{{url}}/mcp/web"}, eager: {type: http, url: "{{url}}/mcp/eager", alwaysLoad: true}}}
    scripts:
      main:
        - {tool: ToolSearch, input: {query: "select:mcp__web__ping,WebFetch"}, after: [listed-web]}
        - do: [mcp, web, ping, {}]
  mcp start:
    about: print mode with an MCP server that takes time to start
    use: [print]
    record: [tool, event]
    timed: true
    each:
      quick:
        flags: [--mcp-config, '{"mcpServers": {"flag": {"type": "http", "url": "{{url}}/mcp/flag"}}}']
        servers: {flag: {delay: 0.4}, project: {delay: 0.4}}
        files: {.mcp.json: {mcpServers: {project: {type: http, url: "{{url}}/mcp/project"}}}}
      slow:
        about: print mode with an MCP server, from --mcp-config, that takes 3.5 s to start
        waits: true
        flags: [--mcp-config, '{"mcpServers": {"slow": {"type": "http", "url": "{{url}}/mcp/slow"}}}']
        servers: {slow: {delay: 3.5}}
  skills:
    about: instruction files, skills, commands and agents from every place and in every form
    use: [instructions, project, calls, ask, every hook]
    record: [event, stderr, model, cache]
    approve: true
    scripts:
      main:
        - do: [read, sub/a.txt]
        - do: [skill, user]
        - do: [skill, project]
        - {name: a command that the skill allows, do: [shell, docker run app]}
        - do: [skill, folder]
        - do: [skill, manual]
        - do: [skill, "kit:packed"]
        - do: [skill, packed]
        - do: [skill, "team:nested"]
        - do: [skill, hooked]
        - pwd
        - do: [skill, forked]
        - {say: mk-answer-to-main, after: [done-forked]}
    runs:
      - args: ["{{protocol}}", "{{flags}}"]
        talk:
          - prompt: /ours one two go-command
          - prompt: /kit:tool go-plugin-command
          - prompt: /manual go-manual
          - prompt: "@b.txt @sub/deep and /mine go-mention"
          - prompt: go-main
  sub-agents:
    about: built-in, project and plugin sub-agents
    use: [instructions, project, wire, output, calls, bypass, print, patient with servers]
    record: [hook, log]
    files:
      ~/.claude.json: {mcpServers: {web: {type: http, url: "{{url}}/mcp/web"}}}
    scripts:
      main:
        - {do: [agent, general-purpose, go-general], after: [listed-web]}
        - do: [agent, Explore, go-explore]
        - do: [agent, ours, go-project-agent]
        - do: [agent, "kit:packed", go-plugin-agent]
        - {say: mk-answer-to-main, after: [done-plugin-agent]}
      general: [{do: [mcp, web, ping, {}]}, {do: [write, report.md], makes: report.md}]
      project-agent: [pwd]
  loading:
    about: which instructions, skills, hooks and servers load
    use: [few extensions, project, print, patient with servers]
    scripts: {main: [docker run app]}
    record: [call]
    each:
      untrusted: {about: print mode in a folder that was never trusted, files: {~/.claude.json: {projects: null}}, use: [ask]}
      bare: {opt_out: true, flags: [--bare]}
      isolated: {opt_out: true, flags: [--setting-sources, "", --strict-mcp-config, --system-prompt, mk-own-system-prompt, --tools, Bash, --no-session-persistence, --disable-slash-commands], record: [prompt, size, file]}
      agent: {flags: [--agent, ours, --setting-sources, project], record: [model]}
      config-dir:
        about: CLAUDE_CONFIG_DIR names a symlinked folder, and a plugin comes from a marketplace
        env: {CLAUDE_CONFIG_DIR: "{{home}}/linked"}
        links: {~/linked: ~/.claude}
        flags: [--allowedTools, "Bash(docker:*)"]
  marketplace:
    about: a plugin installed from a local marketplace
    use: [hooked]
    record: [context, stdout, stderr, server, event]
    files:
      ../market/.claude-plugin/marketplace.json: {name: market, owner: {name: survey}, plugins: [{name: kit, source: ./kit, category: tools}]}
      ../market/kit/.claude-plugin/plugin.json:
        {name: kit, version: 1.0.0, keywords: [a], skills: [./more/], commands: [./extra/one.md], agents: [./extra/helper.md], hooks: ./extra/hooks.json, mcpServers: {packed: {type: http, url: "{{url}}/mcp/plugin"}}}
      ../market/kit/more/packed/SKILL.md: "---\nname: packed\ndescription: mk-plugin-skill-at-a-custom-path\n---\nBody\n"
      ../market/kit/skills/usual/SKILL.md: "---\nname: usual\ndescription: mk-plugin-skill-at-the-usual-path\n---\nBody\n"
      ../market/kit/extra/one.md: "---\ndescription: mk-plugin-command-at-a-custom-path\n---\nBody\n"
      ../market/kit/extra/helper.md: "---\nname: helper\ndescription: mk-plugin-agent-at-a-custom-path\n---\nBody\n"
      ../market/kit/extra/hooks.json: {hooks: {UserPromptSubmit: [{hooks: [{$hook: plugin}]}]}}
      ../market/kit/bin/kit-tool: "#!/bin/sh\necho mk-program-from-plugin-bin\n"
    scripts: {main: [{do: [shell, kit-tool], after: [listed-plugin]}]}
    env: {MCP_CONNECTION_NONBLOCKING: "0"}
    runs:
      - {name: add, args: [plugin, marketplace, add, "{{root}}/market"]}
      - {name: install, args: [plugin, install, kit@market]}
      - {args: [-p, go-main, "{{stream}}", --dangerously-skip-permissions]}
