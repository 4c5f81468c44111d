situations:
  tools:
    about: the built-in tools, called as a model calls them
    use: [shell habits, calls, bypass, print]
    record: [event, log, message]
    files:
      crlf.txt: "old\r\nline\r\n"
      ~/.codex/config.toml: {shell_environment_policy: {set: {FROM_POLICY: given}}}
    prepare: echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC | base64 -d > dot.png
    flags: [--image=dot.png]
    scripts:
      main:
        - {name: a patch to a CRLF file, tool: apply_patch, input: "*** Begin Patch\n*** Update File: crlf.txt\n@@\n-old\n+new\n*** End Patch"}
        - od -c crlf.txt
        - {name: apply_patch from the shell, do: [shell, "apply_patch <<'E'\n*** Begin Patch\n*** Add File: patched.txt\n+new\n*** End Patch\nE"], makes: patched.txt}
        - {name: apply_patch as a function, tool: apply_patch, input: {input: "*** Begin Patch\n*** Add File: other.txt\n+new\n*** End Patch"}, makes: other.txt}
        - {tool: shell, input: {command: [echo, hi]}}
        - {tool: shell_command, input: {command: echo hi}}
        - {name: a call with empty optional arguments, tool: exec_command, input: {cmd: echo hi, workdir: "", justification: "", prefix_rule: [], yield_time_ms: 30000}}
        - {name: a command with a terminal, tool: exec_command, input: {cmd: "tty >/dev/null && echo yes", tty: true, yield_time_ms: 30000}}
        - {tool: view_image, input: {path: dot.png}}
        - {tool: update_plan, input: {plan: [{step: One, status: in_progress}]}}
        - {name: a command from code, tool: exec, input: 'text((await tools.exec_command({cmd: "echo mk-output-in-code-mode"})).output)'}
        - {tool: no_such_tool}
    each:
      default: {}
      third-party: {flags: [-m, glm-5]}
  limits:
    about: runs that end early
    use: [output]
    runs:
      - {name: unknown session, args: [exec, resume, 11111111-1111-4111-8111-111111111111, hello]}
      - {name: no key, args: [exec, --json, hello], env: {SURVEY_KEY: ""}}
      - {name: no repository, args: [exec, hello], cwd: ../outside}
  piped input:
    about: on a build server, text on stdin, plain output, and an OpenTelemetry collector
    use: [short turn, build server]
    record: [context, stdout, telemetry]
    files: {~/.codex/config.toml: {otel: {exporter: {otlp-http: {endpoint: "{{url}}/otel/v1/logs", protocol: json}}}}}
    runs: [{args: [exec, go-main], stdin: "mk-text-on-stdin\n"}]
  review:
    about: "`codex exec review`"
    use: [repository, wire]
    record: [event]
    runs: [{args: [exec, review, --json, go-main]}]
  compaction:
    about: thread/compact/start, then another turn
    use: [client, every hook, project]
    record: [context, side, model, body, header, layout, log, event, request]
    files: {AGENTS.md: mk-project-agents-md, ~/.codex/config.toml: {developer_instructions: mk-developer-instructions}}
    scripts: {main: [cat a.txt]}
    runs:
      - args: [app-server]
        talk:
          - {ask: initialize, params: {$arguments: "{{client}}"}}
          - {ask: thread/start}
          - {prompt: go-main}
          - {ask: thread/compact/start, params: {threadId: "{{session}}"}, until: {method: turn/completed}}
          - {prompt: go-after}
  full context:
    about: the server reports 150,000 tokens in use, then 250,000 and 400,000
    use: [bypass, print]
    record: [context]
    scripts:
      main:
        - {do: [shell, echo mk-history-at-150k-tokens], tokens: 150000}
        - {do: [shell, echo mk-history-at-250k-tokens], tokens: 250000}
        - {do: [shell, echo mk-history-at-400k-tokens], tokens: 400000}
    each:
      default: {}
      own-window: {flags: [-c, model_context_window=1000000, -c, model_auto_compact_token_limit=900000]}
  errors:
    about: the server fails, and then recovers
    use: [server errors, output]
    waits: true
    runs:
      - {args: [exec, --json, go-main], may_end: true}
      - {name: overload, args: [exec, --json, go-overload], may_end: true}
      - {name: dropped, args: [exec, --json, go-dropped], may_end: true}
      - {name: broken, args: [exec, --json, go-broken], may_end: true}
      - {name: limit, args: [exec, --json, go-limit], may_end: true}
      - {name: refused, args: [exec, --json, go-refused], may_end: true}
    scripts: {refused: [{fail: 400}, {say: mk-answer-after-400}]}
  interrupt:
    about: a steer and an interrupt while a command runs, then another turn
    use: [client, every hook]
    record: [context, layout, method]
    scripts: {main: ["touch {{trace}}/running; sleep 60"]}
    each:
      request:
        record: [event]
        runs:
          - args: [app-server]
            may_end: true
            talk:
              - {ask: initialize, params: {$arguments: "{{client}}"}}
              - {ask: thread/start, params: {sandbox: danger-full-access, approvalPolicy: never}}
              - {ask: turn/start, params: {threadId: "{{session}}", input: [{type: text, text: go-main}]}, until: {method: item/started, params.item.type: commandExecution}}
              - {after: [running], ask: turn/steer, params: {threadId: "{{session}}", expectedTurnId: "{{turn}}", input: [{type: text, text: mk-steer}]}}
              - {ask: turn/interrupt, params: {threadId: "{{session}}", turnId: "{{turn}}"}, until: {method: turn/completed}}
              - {prompt: go-after}
      sigint:
        about: SIGINT to exec while a command runs, then resume --last
        runs:
          - {args: [exec, --json, -s, danger-full-access, go-main], may_end: true, talk: [{after: [running], signal: SIGINT}]}
          - {name: after, args: [exec, resume, --last, go-after]}
  nested:
    about: a session goes from print mode to the terminal and back, in the environment that the CLI gives its own commands
    use: [nested, bypass, terminal, remote terminal]
    runs:
      - {args: [exec, --json, "{{flags}}", -m, glm-5, go-main]}
      - {name: terminal, args: [resume, "{{session}}", go-terminal], inherits: exported, terminal: true, talk: [{see: mk-answer-to-terminal, type: /quit}]}
      - {name: back, args: [exec, resume, "{{session}}", go-back], inherits: exported, until: asked-back}
  gateway:
    about: streams as gateways spell them
    use: [gateway streams, client]
    runs:
      - args: [app-server]
        may_end: true
        talk: [{ask: initialize, params: {$arguments: "{{client}}"}}, {ask: thread/start, params: {sandbox: danger-full-access, approvalPolicy: never}},
          {prompt: go-main}, {prompt: go-unnamed}, {prompt: go-uncounted}, {prompt: go-thinking}, {prompt: go-pinged}, {prompt: go-after}]
