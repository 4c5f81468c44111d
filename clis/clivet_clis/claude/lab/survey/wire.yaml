situations:
  print:
    about: "`claude -p` with nothing set, then resumed and forked"
    use: [wire, output, calls, short turn]
    record: [log, file, count]
    runs:
      - {args: [-p, go-main, "{{stream}}"]}
      - {name: resume, args: [-p, go-resume, --resume, "{{session}}", --output-format, json]}
      - {name: fork, args: [-p, --continue, --fork-session, --append-system-prompt, mk-system-prompt-appended-on-resume], stdin: go-fork}
  model:
    about: the first request, with a model named
    use: [first request]
    each:
      opus: {flags: [--model, opus, --effort, high]}
      sonnet: {flags: [--model, sonnet]}
      haiku: {flags: [--model, haiku]}
      sonnet-4-6: {flags: [--model, claude-sonnet-4-6]}
      1m: {flags: [--model, "claude-opus-4-6[1m]"]}
      third-party: {env: {ANTHROPIC_MODEL: glm-5, ANTHROPIC_API_KEY: null, ANTHROPIC_AUTH_TOKEN: "{{key}}"}}
      alias:
        env: {ANTHROPIC_DEFAULT_OPUS_MODEL: my-gateway/opus, CLAUDE_CODE_EFFORT_LEVEL: max}
        files: {~/.claude/settings.json: {model: opus}}
  sign-in:
    about: the first request, with another kind of sign-in
    use: [first request]
    env: {ANTHROPIC_API_KEY: null}
    each:
      oauth-token: {env: {CLAUDE_CODE_OAUTH_TOKEN: "{{key}}"}}
      subscription:
        files:
          ~/.claude/.credentials.json: &login
            claudeAiOauth: {accessToken: made-up-login, refreshToken: made-up, expiresAt: 4102444800000, scopes: ["user:inference", "user:profile"], subscriptionType: max}
      gateway-beside-login:
        env: {ANTHROPIC_AUTH_TOKEN: "{{key}}", ANTHROPIC_CUSTOM_HEADERS: "X-Team: one\nX-Other: two"}
        files: {~/.claude/.credentials.json: *login}
      key-helper:
        files: {~/.claude/settings.json: {apiKeyHelper: echo from-the-helper, env: {ANTHROPIC_BASE_URL: "{{url}}/from-settings"}}}
      bedrock:
        env: {CLAUDE_CODE_USE_BEDROCK: "1", AWS_BEARER_TOKEN_BEDROCK: "{{key}}", AWS_REGION: us-east-1, AWS_EC2_METADATA_DISABLED: "true", ANTHROPIC_BEDROCK_BASE_URL: "{{url}}", ANTHROPIC_BASE_URL: null}
      vertex:
        env: {CLAUDE_CODE_USE_VERTEX: "1", CLAUDE_CODE_SKIP_VERTEX_AUTH: "1", METADATA_SERVER_DETECTION: none, CLOUD_ML_REGION: us-east5, ANTHROPIC_VERTEX_PROJECT_ID: survey, ANTHROPIC_VERTEX_BASE_URL: "{{url}}/v1", ANTHROPIC_BASE_URL: null}
      foundry:
        env: {CLAUDE_CODE_USE_FOUNDRY: "1", ANTHROPIC_FOUNDRY_API_KEY: "{{key}}", ANTHROPIC_FOUNDRY_BASE_URL: "{{url}}", ANTHROPIC_BASE_URL: null}
  opt-out:
    about: a documented opt-out is set
    opt_out: true
    each:
      betas:
        about: CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1
        use: [wire, print, short turn]
        env: {CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1"}
      traffic:
        about: CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1, and no attribution header, 1M context or adaptive thinking
        use: [wire, print]
        record: [host, event]
        env: {CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", CLAUDE_CODE_ATTRIBUTION_HEADER: "0", CLAUDE_CODE_DISABLE_1M_CONTEXT: "1", CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING: "1"}
      features:
        about: thinking, prompt caching, memory, background tasks and git instructions are turned off
        use: [first request]
        env: {MAX_THINKING_TOKENS: "0", DISABLE_PROMPT_CACHING: "1", DISABLE_TELEMETRY: "1", CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1", CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1", CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: "1", CLAUDE_CODE_DISABLE_CRON: "1", ENABLE_TOOL_SEARCH: "false"}
  settings:
    about: settings and variables that shape the request
    use: [first request, repository]
    record: [context]
    env: {ENABLE_PROMPT_CACHING_1H: "1", CLAUDE_CODE_MAX_OUTPUT_TOKENS: "9000", ENABLE_TOOL_SEARCH: "true", CLAUDE_CODE_EXTRA_BODY: '{"mine": 1}', ANTHROPIC_BETAS: my-beta, CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: "1"}
    flags: [--append-system-prompt, mk-appended-system-prompt, --disallowedTools, WebSearch, --thinking-display, summarized]
    files:
      ~/.claude/settings.json: {effortLevel: low, language: mk-language-setting, outputStyle: mine, attribution: {commit: mk-commit-attribution, pr: ""}}
      ~/.claude/output-styles/mine.md: "---\nname: mine\ndescription: Mine\n---\nmk-output-style\n"
  interactive:
    about: the terminal interface, with a prompt, a second one, /clear and /exit
    use: [wire, short turn, every hook]
    record: [context, log, order, environment]
    waits: true
    files:
      CLAUDE.md: mk-project-claude-md
      ~/.claude/settings.json: {statusLine: {$hook: status-line}}
    runs:
      - args: [go-main]
        terminal: true
        talk:
          - {see: mk-answer-to-main, type: go-second}
          - {see: mk-answer-to-second, type: /clear}
          - {type: go-third}
          - {see: mk-answer-to-third, type: /exit}
  interactive approval:
    about: over SSH, the terminal interface asks before a command, and Enter answers
    use: [calls, project, every hook, ask, remote terminal]
    waits: true
    scripts: {main: [{do: [shell, docker run app > approved], makes: approved}]}
    runs:
      - args: [go-main, "{{flags}}"]
        terminal: true
        talk: [{see: '1\. Yes', press: enter}, {see: mk-answer-to-main, type: /exit}]
