situations:
  tools:
    about: the built-in tools, called as a model calls them
    use: [shell habits, calls, bypass, print]
    record: [event, log]
    files:
      long.txt: "mk-head-of-long-file\n{{pages}}\nmk-tail-of-long-file\n"
      unread.txt: "old\n"
      crlf.txt: "old\r\nline\r\n"
      empty.txt: ""
      book.ipynb: '{"cells": [{"cell_type": "code", "id": "a", "source": "mk-notebook-cell", "outputs": [], "metadata": {}}], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'
    scripts:
      main:
        - do: [read, a.txt]
        - {name: read a.txt again, do: [read, a.txt]}
        - do: [read, long.txt]
        - do: [read, empty.txt]
        - do: [read, missing.txt]
        - do: [read, book.ipynb]
        - {name: read with empty pages, tool: Read, input: {file_path: b.txt, offset: 0, limit: 5, pages: ""}}
        - do: [edit, unread.txt]
        - do: [write, edit-me.txt]
        - do: [read, crlf.txt]
        - do: [edit, crlf.txt]
        - od -c crlf.txt
        - {name: a call with an extra argument, tool: Bash, input: {command: "true", timeout: "5000", reason: mine}}
        - {tool: Grep, input: {pattern: needle, path: sub/deep, output_mode: content}}
        - {tool: Glob, input: {pattern: "**/*.py"}}
        - {tool: TodoWrite, input: {todos: [{content: One, status: pending, activeForm: Doing}]}}
        - {tool: TaskCreate, input: {subject: One, description: A task}}
        - {tool: AskUserQuestion, input: {questions: [{question: "Which?", header: Pick, multiSelect: false, options: [{label: A, description: a}, {label: B, description: b}]}]}}
        - {tool: NoSuchTool}
  background:
    about: print mode with a command, then a sub-agent, that may go to the background
    use: [calls, bypass]
    record: [stdout, stderr, file]
    waits: true
    timed: true
    scripts:
      main: [{name: a background command, tool: Bash, input: {command: "sleep 2; touch finished", run_in_background: true}}]
      parent: [{name: Agent with no run_in_background, tool: Agent, input: {description: A task, prompt: go-child}}]
      child: [sleep 2]
    each:
      command: {runs: [{args: [-p, go-main, "{{flags}}"]}]}
      agent: {runs: [{args: [-p, go-parent, "{{flags}}"]}]}
  structured output:
    about: --json-schema
    use: [output, calls]
    record: [tool, body]
    scripts: {main: [{tool: StructuredOutput, input: {word: mk-structured-output}}]}
    runs:
      - may_end: true
        args: [-p, go-main, --output-format, json, --json-schema, '{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"word": {"type": "string"}, "when": {"type": "string", "format": "date"}}, "required": ["word"]}']
  schema dialects:
    about: --json-schema with schemas as libraries write them
    use: [schemas]
    record: [stderr]
    runs:
      - {name: draft 2020-12, args: [-p, hello, --bare, "--json-schema={{newer_schema}}"], may_end: true}
      - {name: OpenAPI, args: [-p, hello, --bare, "--json-schema={{plain_schema}}"], may_end: true}
  limits:
    about: runs that end early
    use: [output]
    scripts: {main: [pwd, ls]}
    runs:
      - {name: max-turns, args: [-p, go-main, --max-turns, "1", --output-format, json], may_end: true}
      - {name: unknown session, args: [-p, hello, --resume, 11111111-1111-4111-8111-111111111111]}
      - {name: no key, args: [-p, hello, --output-format, json], env: {ANTHROPIC_API_KEY: ""}}
  piped input:
    about: on a build server, text on stdin, a given session id, a folder with an odd name, and an OpenTelemetry collector
    use: [every hook, build server]
    record: [context, stdout, stderr, log, telemetry]
    env: {CLAUDE_CODE_ENABLE_TELEMETRY: "1", OTEL_METRICS_EXPORTER: otlp, OTEL_LOGS_EXPORTER: otlp, OTEL_EXPORTER_OTLP_PROTOCOL: http/json,
      OTEL_EXPORTER_OTLP_ENDPOINT: "{{url}}/otel", CLAUDE_CODE_OTEL_SHUTDOWN_TIMEOUT_MS: "30000"}
    files: {"../my app_é.v2/AGENTS.md": mk-agents-md-without-claude-md}
    scripts: {main: [pwd]}
    runs: [{args: [-p, go-main, --session-id, 11111111-1111-4111-8111-111111111111, --name, mine], stdin: "mk-text-on-stdin\n", cwd: ../my app_é.v2}]
  worktree:
    about: "--worktree, with untracked settings, skills and instructions in the main checkout"
    use: [repository, calls, hooked, print]
    flags: [--worktree, mine, --permission-mode, acceptEdits]
    files:
      CLAUDE.md: mk-claude-md-of-the-main-checkout
      .claude/skills/one/SKILL.md: "---\nname: one\ndescription: mk-skill-of-the-main-checkout\n---\nBody\n"
      .claude/settings.local.json: {permissions: {allow: ["Bash(npm test)"]}, hooks: {Stop: [{hooks: [{$hook: local}]}]}}
    scripts: {main: [pwd, git branch --show-current, npm test, {do: [write, .claude/worktrees/mine/new.txt], makes: .claude/worktrees/mine/new.txt}, {do: [write, new.txt], makes: new.txt}]}
  compaction:
    about: /compact, then another turn
    use: [output, every hook, project, bypass]
    record: [context, side, model, body, header, layout, log]
    env: &labelled {CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1"}
    files: {CLAUDE.md: mk-project-claude-md}
    scripts:
      main: [{do: [read, a.txt]}]
    runs:
      - args: ["{{protocol}}", "{{flags}}"]
        talk: [{prompt: go-main}, {prompt: /compact mk-compact-instructions}, {prompt: go-after}]
  full context:
    about: the server reports 150,000 tokens in use, then 190,000 and 400,000
    use: [bypass, protocol]
    env: *labelled
    record: [context]
    scripts:
      main:
        - {do: [shell, echo mk-history-at-150k-tokens], tokens: 150000}
        - {do: [shell, echo mk-history-at-190k-tokens], tokens: 190000}
        - {do: [shell, echo mk-history-at-400k-tokens], tokens: 400000}
    each:
      default: {}
      third-party: {flags: [--model, glm-5]}
  errors:
    about: the server fails, and then recovers
    use: [server errors, output]
    waits: true
    runs:
      - args: ["{{protocol}}"]
        may_end: true
        talk: [{prompt: go-main}, {prompt: go-overload}, {prompt: go-dropped}, {prompt: go-broken}, {prompt: go-limit}]
  refused:
    about: the server refuses the request for good
    use: [output, every hook]
    scripts:
      main: [{fail: 403}, {fail: 403}]
      refusal: [{say: mk-words-before-a-refusal, stop: refusal}, {say: mk-answer-after-a-refusal}]
    runs:
      - {args: [-p, go-main, --output-format, json], may_end: true}
      - {name: refusal, args: [-p, go-refusal, "{{stream}}"], may_end: true}
  interrupt:
    about: an interrupt while a command runs, then another turn
    use: [output, bypass, every hook]
    record: [context, layout]
    scripts: {main: ["touch {{trace}}/running; sleep 60"]}
    each:
      request:
        runs:
          - args: ["{{protocol}}", "{{flags}}"]
            may_end: true
            talk:
              - send: {type: user, message: {role: user, content: go-main}}
              - {after: [running], ask: interrupt, until: {type: result}}
              - prompt: go-after
      sigterm:
        about: SIGTERM while a command runs, then --continue
        runs:
          - {args: [-p, go-main, "{{stream}}", "{{flags}}"], may_end: true, talk: [{after: [running], signal: SIGTERM}]}
          - {name: after, args: [-p, go-after, --continue]}
  nested:
    about: a session goes from print mode to the terminal and back, in the environment that the CLI gives its own commands
    use: [nested, bypass]
    runs:
      - {args: [-p, go-main, "{{stream}}", "{{flags}}", --model, sonnet]}
      - {name: terminal, args: [--resume, "{{session}}", go-terminal], inherits: exported, terminal: true, talk: [{see: mk-answer-to-terminal, type: /exit}]}
      - {name: back, args: [-p, go-back, --resume, "{{session}}"], inherits: exported, until: asked-back}
  gateway:
    about: streams as gateways spell them
    use: [gateway streams, bypass]
    runs: [{args: ["{{protocol}}", "{{flags}}"], may_end: true, talk: [{prompt: go-main}, {prompt: go-unnamed}, {prompt: go-uncounted}, {prompt: go-thinking}, {prompt: go-pinged}, {prompt: go-after}]}]
