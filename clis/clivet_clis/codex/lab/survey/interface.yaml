situations:
  help:
    about: "`--help` of every command"
    record: [command, help]
    help: [mcp-server, apply, cloud, execpolicy, responses-api-proxy, stdio-to-uds, sandbox linux, app-server generate-ts]
  flags:
    about: flags and values that some version has taken, listed or not
    record: [accepted]
    tries:
      - packed: true
        words: &shared [-c a=1, --enable x, --disable x, -m x, --oss, --local-provider x, -p x, -s read-only, -s workspace-write,
          -s danger-full-access, --full-auto, --dangerously-bypass-approvals-and-sandbox, --yolo, --dangerously-bypass-hook-trust,
          --approve-for-me, -C x, --add-dir x, --strict-config, --profile-v2 x, --worktree, --image=x]
      - words: [-a untrusted, -a on-failure, -a on-request, -a never, --search, --no-alt-screen, --no-daemon, --remote x, --remote-auth-token-env x]
      - {packed: true, before: [exec], words: *shared}
      - {packed: true, before: [exec, resume], words: *shared}
      - packed: true
        before: [exec]
        words: &exec [--json, --experimental-json, --skip-git-repo-check, --ephemeral, --output-schema x, -o x, --color never,
          --ignore-user-config, --ignore-rules, --trust, --thread-source x]
      - {packed: true, before: [exec, resume], words: *exec}
      - {before: [exec, resume], words: [--last, --all]}
      - {before: [review], words: [--uncommitted, --base x, --commit x, --title x]}
      - {before: [app-server], words: [--listen stdio://, "--listen ws://127.0.0.1:1", --listen unix://, --stdio, --analytics-default-enabled, --session-source cli]}
      - {before: [login], words: [--with-api-key, --with-access-token, --device-auth, --api-key x]}
  config:
    about: settings and values that some version has taken, each given with -c
    record: [accepted]
    tries:
      - after: [features, list]
        words: [-c approval_policy=untrusted, -c approval_policy=on-failure, -c approval_policy=on-request,
          "-c 'approval_policy={granular={sandbox_approval=true,rules=true,mcp_elicitations=true}}'",
          -c approvals_reviewer=guardian_subagent, -c approvals_reviewer=auto_review, -c sandbox_mode=workspace-write,
          -c model_reasoning_effort=none, -c model_reasoning_effort=minimal, -c model_reasoning_effort=xhigh, -c model_reasoning_effort=max,
          -c model_reasoning_summary=detailed, -c model_verbosity=high, -c model_reasoning_summary_format=experimental,
          -c service_tier=fast, -c service_tier=flex, -c service_tier=priority, -c service_tier=default,
          -c personality=friendly, -c personality=none, -c web_search=live, -c web_search=disabled, -c tools.web_search=true, -c tools.view_image=true,
          -c model_providers.custom.wire_api=chat, -c model_providers.custom.wire_api=responses,
          "-c 'model_providers.openai={name=\"x\",base_url=\"{{url}}\"}'", "-c 'model_providers.ollama={name=\"x\",base_url=\"{{url}}\"}'",
          "-c 'model_providers.nameless={base_url=\"{{url}}\"}'", -c model_provider=ollama, -c model_provider=amazon-bedrock,
          -c profiles.mine.model=x, -c profile=mine -c profiles.mine.model=x, -c agents.max_threads=4, -c agents.max_depth=2,
          -c agents.max_threads=4 -c features.multi_agent_v2=true, -c agents.mine.description=x, -c features.multi_agent_v2.enabled=false,
          -c features.no_such_feature=true, -c no_such_key=1, -c disable_response_storage=true, -c preferred_auth_method=apikey,
          -c experimental_instructions_file=x, -c forced_login_method=api, -c cli_auth_credentials_store=file, -c history.persistence=none,
          -c shell_environment_policy.inherit=core, -c file_opener=none, -c tui.notifications=true, "-c 'tui.status_line=[\"model-name\"]'",
          -c otel.exporter=none, "-c 'notify=[\"x\"]'", "-c 'default_permissions=\":workspace\"'",
          "-c default_permissions=mine -c 'permissions.mine.filesystem={\":minimal\"=\"read\",\":project_roots\"={\".\"=\"write\",\"x\"=\"none\"}}'",
          "-c 'mcp_servers.x={command=\"x\",type=\"stdio\",startup_timeout_ms=1000}'", "-c 'mcp_servers.x={url=\"{{url}}\",bearer_token=\"x\"}'",
          -c mcp_servers.x.enabled=false, "-c 'skills.config=[{path=\"/x\",enabled=false}]'", -c windows.sandbox=unelevated,
          --enable codex_hooks, --enable collab, --enable web_search_request, --enable js_repl, --enable undo, --disable apps,
          --disable plugins, --disable unified_exec, --disable shell_snapshot, --disable tool_search, --disable image_generation]
  flag values:
    about: the values of flags, in the other forms that programs give them
    use: [schemas, project]
    record: [context, body, model]
    files: {../my files/schema.json: "{{newer_schema}}"}
    runs:
      - until: asked-main
        args: [--config, 'model_reasoning_effort="low"', exec, --model=glm-5, --sandbox=workspace-write, --cd=sub/, "--output-schema={{root}}/my files/schema.json",
          --add-dir, ../../extra, --config, developer_instructions=mk-unquoted-value and more, -c, 'model_providers.custom.http_headers={"X-Team"="one"}',
          --, "--- go-main mk-prompt-that-starts-with-a-dash"]
  features:
    about: "`codex features list`"
    record: [feature]
    runs: [{args: [features, list], topic: feature}]
  models:
    about: the bundled catalog of models
    record: [catalog]
    runs: [{args: [debug, models], topic: catalog}]
  schema:
    about: the JSON Schema of the app-server protocol
    record: [offered, schema]
    runs: [{args: [app-server, generate-json-schema, --experimental, --out, ../schema]}]
    schemas: ../schema/codex_app_server_protocol.schemas.json
  app-server:
    about: a client of app-server, with the calls that most make
    use: [client, wire, output, calls, project]
    record: [method, reply, setting, catalog, log, file]
    approve: true
    scripts:
      main:
        - {think: mk-thinking-of-the-model, do: [escalate, docker run app]}
        - {do: [write, new.txt], makes: new.txt}
        - {tool: mine}
    runs:
      - args: [app-server]
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {send: {method: initialized}}
          - {ask: model/list, topic: catalog}
          - {ask: config/read, params: {includeLayers: false}, topic: setting}
          - {ask: account/read}
          - {ask: getAuthStatus}
          - {ask: collaborationMode/list}
          - {ask: configRequirements/read}
          - ask: thread/start
            topic: setting
            params: {cwd: "{{work}}", developerInstructions: mk-developer-instructions-of-the-thread, dynamicTools: [{name: mine, description: mk-dynamic-tool, inputSchema: {type: object, properties: {}}}]}
          - {ask: thread/read, name: thread/read before a turn, params: {threadId: "{{session}}"}}
          - {prompt: go-main}
          - {ask: thread/read, params: {threadId: "{{session}}", includeTurns: true}}
          - {ask: thread/list}
          - {ask: thread/name/set, params: {threadId: "{{session}}", name: Mine}}
          - {ask: thread/loaded/list}
          - {ask: command/exec, params: {command: [echo, hi]}}
      - name: resumed
        args: [app-server, --listen, "stdio://"]
        talk:
          - {ask: initialize, params: {clientInfo: {name: survey, version: "1"}}}
          - {send: {method: initialized}}
          - {ask: thread/resume, params: {threadId: "{{session}}"}}
          - ask: turn/start
            params: {threadId: "{{session}}", input: [{type: text, text: go-resumed}], effort: high, summary: detailed, approvalPolicy: never, sandboxPolicy: {type: workspaceWrite, writableRoots: [], networkAccess: true}, outputSchema: {type: object}}
            until: {method: turn/completed}
          - {ask: thread/rollback, params: {threadId: "{{session}}", numTurns: 1}}
          - {ask: thread/fork, params: {threadId: "{{session}}"}}
          - {ask: thread/archive, params: {threadId: "{{session}}"}}
  older clients:
    about: app-server is sent parameters and values that some version has taken
    use: [client]
    record: [method]
    runs:
      - args: [app-server]
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {send: {method: initialized}}
          - {ask: thread/start, name: thread/start approvalPolicy=on-failure, params: {approvalPolicy: on-failure}}
          - {ask: thread/start, name: thread/start approvalPolicy=untrusted, params: {approvalPolicy: untrusted, persistExtendedHistory: true, experimentalRawEvents: true, serviceTier: fast, personality: friendly}}
          - {ask: thread/resume, name: thread/resume before a turn, params: {threadId: "{{session}}"}}
          - {ask: thread/read, name: thread/read with turns before a turn, params: {threadId: "{{session}}", includeTurns: true}}
          - {ask: command/exec, name: command/exec with readOnly.access, params: {command: ["true"], sandboxPolicy: {type: readOnly, access: {type: fullAccess}}}}
  thread without a turn:
    about: a thread is started and named, and another process takes it up before any turn
    use: [client]
    record: [method]
    runs:
      - args: [app-server]
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {ask: thread/start}
          - {ask: thread/name/set, params: {threadId: "{{session}}", name: Mine}}
      - name: later
        args: [app-server]
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {ask: thread/read, params: {threadId: "{{session}}"}}
          - {ask: thread/resume, params: {threadId: "{{session}}"}}
          - {ask: thread/fork, params: {threadId: "{{session}}"}}
          - {ask: thread/archive, params: {threadId: "{{session}}"}}
  subcommands:
    about: "`codex mcp`, `login` and `sandbox` as a script uses them"
    record: [stdout, stderr, setting, file]
    runs:
      - {name: add, args: [mcp, add, mine, --env, A=1, --, "true", --flag]}
      - {name: list, args: [mcp, list, --json], topic: setting}
      - {name: login, args: [login, --with-api-key], stdin: "{{key}}"}
      - {name: status, args: [login, status]}
      - {name: sandbox linux, args: [sandbox, linux, --, echo, hi]}
      - {name: sandbox, args: [sandbox, --, echo, hi]}
      - {name: version, args: [--version]}
