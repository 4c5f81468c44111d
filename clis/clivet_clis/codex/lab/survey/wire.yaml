situations:
  exec:
    about: "`codex exec` on a custom provider with nothing else set, then resumed"
    use: [wire, output, calls, short turn]
    record: [log, file, count, setting]
    runs:
      - {args: [exec, --json, go-main]}
      - {name: resume, args: [exec, resume, "{{session}}", go-resume, -o, last.txt]}
      - {name: last, args: [exec, --json, resume, --last, "-"], stdin: go-last}
  model:
    about: the first request, with a model named and an MCP server
    use: [first request]
    files: {~/.codex/config.toml: {mcp_servers: {probe: {url: "{{url}}/mcp/probe", required: true}}}}
    each:
      gpt-5.5: {flags: [-m, gpt-5.5]}
      gpt-5.4: {flags: [-m, gpt-5.4, -c, model_reasoning_effort=xhigh]}
      gpt-5.3-codex: {flags: [-m, gpt-5.3-codex]}
      prefixed: {flags: [-m, openai/gpt-5.5]}
      third-party: {flags: [-m, glm-5]}
  sign-in:
    about: another kind of provider or sign-in
    use: [wire, short turn, print, bypass]
    record: [context, event, stderr]
    each:
      api-key:
        use: [built-in provider]
        env: {CODEX_API_KEY: "{{key}}"}
      chatgpt:
        use: [built-in provider]
        files:
          ~/.codex/auth.json: &login
            auth_mode: chatgpt
            last_refresh: "2099-01-01T00:00:00Z"
            # An unsigned token that says {"exp": 4102444800} and names a made-up Pro account.
            tokens: {id_token: &token e30.eyJleHAiOjQxMDI0NDQ4MDAsImVtYWlsIjoiYUBzdXJ2ZXkuaW52YWxpZCIsImh0dHBzOi8vYXBpLm9wZW5haS5jb20vYXV0aCI6eyJjaGF0Z3B0X3BsYW5fdHlwZSI6InBybyIsImNoYXRncHRfYWNjb3VudF9pZCI6InN1cnZleSJ9fQ.x, access_token: made-up-login, refresh_token: made-up, account_id: survey}
      azure:
        files:
          ~/.codex/config.toml:
            model_providers: {custom: {name: Azure, base_url: "{{url}}/openai", query_params: {api-version: preview}, http_headers: {X-Team: one}, env_http_headers: {api-key: SURVEY_KEY}}}
  provider:
    about: which key a custom provider is sent
    record: [header, request]
    runs: [{args: [exec, go-main], until: asked-main}]
    files: {~/.codex/auth.json: {OPENAI_API_KEY: from-auth-json}}
    env: {OPENAI_API_KEY: from-the-environment}
    each:
      no-key: {files: {~/.codex/config.toml: {model_providers: {custom: {env_key: null}}}}}
      openai-auth: {files: {~/.codex/config.toml: {model_providers: {custom: {env_key: null, requires_openai_auth: true}}}}}
      bearer-beside-login: {files: {~/.codex/auth.json: *login, ~/.codex/config.toml: {model_providers: {custom: {env_key: null, requires_openai_auth: true, experimental_bearer_token: from-config}}}}}
      command: {files: {~/.codex/config.toml: {model_providers: {custom: {env_key: null, auth: {command: echo, args: [from-a-command], timeout_ms: 60000}}}}}}
  opt-out:
    about: analytics, updates, web search, apps, plugins, sub-agents and the built-in context are turned off
    opt_out: true
    use: [wire, print]
    record: [host, event, stderr, file]
    flags: [--ephemeral]
    files:
      ~/.codex/config.toml:
        {analytics: {enabled: false}, feedback: {enabled: false}, check_for_update_on_startup: false, web_search: disabled,
         model_reasoning_summary: none, personality: none, history: {persistence: none}, skills: {bundled: {enabled: false}},
         include_environment_context: false, include_permissions_instructions: false, include_apps_instructions: false,
         features: {apps: false, plugins: false, multi_agent: false, multi_agent_v2: false, image_generation: false, goals: false,
           memories: false, tool_search: false, tool_suggest: false, code_mode: false, unified_exec: false, shell_snapshot: false}}
    each:
      default: {}
      third-party: {flags: [-m, glm-5]}
  settings:
    about: settings and flags that shape the request
    use: [first request]
    record: [context]
    files:
      ~/base.md: mk-model-instructions-file
      schema.json: {type: object, properties: {word: {type: string}}, required: [word], additionalProperties: false}
      ~/.codex/config.toml:
        {model_instructions_file: "{{home}}/base.md", developer_instructions: mk-developer-instructions, model_reasoning_effort: high,
         model_reasoning_summary: detailed, model_verbosity: high, service_tier: fast, web_search: live, model_supports_reasoning_summaries: true}
    flags: [--output-schema, schema.json]
    each:
      default: {}
      third-party: {flags: [-m, glm-5]}
  own catalog:
    about: a model from the user's own model_catalog_json
    use: [first request]
    files:
      ~/.codex/config.toml: {model: mine, model_catalog_json: "{{home}}/models.json"}
      ~/models.json:
        models:
          - {slug: mine, display_name: Mine, description: Mine, default_reasoning_level: low, supported_reasoning_levels: [{effort: low, description: Low}],
             shell_type: shell_command, visibility: list, supported_in_api: true, priority: 1, base_instructions: Help., supports_reasoning_summaries: true,
             support_verbosity: false, apply_patch_tool_type: freeform, truncation_policy: {mode: tokens, limit: 10000},
             supports_parallel_tool_calls: true, context_window: 128000, experimental_supported_tools: [], input_modalities: [text]}
  profile:
    about: "`--profile`, and settings from other layers"
    record: [model, body, request]
    runs: [{args: [exec, "{{flags}}", go-main], until: asked-main}]
    each:
      table: {about: "--profile names a [profiles.mine] table", flags: [--profile, mine], files: {~/.codex/config.toml: {profiles: {mine: {model: from-the-profile}}}}}
      file:
        about: --profile names mine.config.toml
        record: [context, tool, prompt, server]
        flags: [--profile, mine]
        files:
          ~/base.md: mk-model-instructions-file
          ~/.codex/mine.config.toml: &scoped
            {model: gpt-5.5, model_reasoning_effort: low, model_verbosity: high, service_tier: flex, web_search: disabled, sandbox_mode: danger-full-access,
             developer_instructions: mk-developer-instructions, model_instructions_file: "{{home}}/base.md", features: {multi_agent: false},
             mcp_servers: {scoped: {url: "{{url}}/mcp/scoped", required: true}}}
      project-settings:
        about: the same settings in the project's config.toml
        record: [context, tool, prompt, server]
        files: {~/base.md: mk-model-instructions-file, .codex/config.toml: *scoped}
      project:
        about: the project's config.toml names a model and a provider
        files: {.codex/config.toml: {model: from-the-project, model_provider: ours, model_providers: {ours: {name: Ours, base_url: "{{url}}/from-the-project"}}}}
      no-repository: {about: exec outside a git repository, prepare: rm -r .git, flags: [--skip-git-repo-check], files: {~/.codex/config.toml: {projects: null}}}
      untrusted: {about: exec in a repository that was never trusted, record: [context], files: {AGENTS.md: mk-project-agents-md, .codex/config.toml: {model: from-the-project}, .agents/skills/one/SKILL.md: "---\nname: mk-project-skill\ndescription: A skill\n---\nBody\n", ~/.codex/config.toml: {projects: null}}}
  interactive:
    about: the terminal interface, with a prompt, a second one and /quit
    use: [wire, short turn, every hook, terminal]
    record: [context, log, order]
    files: {AGENTS.md: mk-project-agents-md}
    runs:
      - args: [go-main]
        terminal: true
        talk: [{see: mk-answer-to-main, type: go-second}, {see: mk-answer-to-second, type: /quit}]
