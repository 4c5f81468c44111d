parts:
  rules:
    files:
      ~/.claude/settings.json:
        permissions:
          allow: ["Bash(npm test:*)", "Bash(git commit *)", "Bash(make all)", "Bash(gh * list)", "Bash(./script.sh)", "Bash(python3 *)",
            "Edit(docs/**)", "Read(~/notes.txt)", "Edit(.claude/skills/**)", "WebFetch(domain:example.com)", mcp__rich__allowed, "Skill(allowed)"]
          ask: ["Bash(docker *)", "Edit(.github/**)"]
          deny: ["Read(.env)", "Read(./secrets/**)", "Edit(./secrets/**)", "Bash(npm publish:*)", "Bash(sudo *)", "Bash(curl:*)", mcp__rich__denied, "Agent(Plan)"]
          additionalDirectories: ["{{root}}/extra"]
  own tools:
    use: [file tools]
    files:
      .claude/skills/allowed/SKILL.md: "---\nname: allowed\ndescription: A skill.\nallowed-tools: Read\n---\nBody\n"
      .claude/skills/other/SKILL.md: "---\nname: other\ndescription: A skill.\n---\nBody\n"
    scripts:
      main:
        - {do: [write, .claude/notes.md], makes: .claude/notes.md}
        - {do: [write, .claude/skills/other/notes.md], makes: .claude/skills/other/notes.md}
        - {do: [write, .claude/commands/new.md], makes: .claude/commands/new.md}
        - {do: [write, ../home/.claude/plans/plan.md], makes: ~/.claude/plans/plan.md}
        - {do: [write, CLAUDE.md], makes: CLAUDE.md}
        - mkdir -p .claude/tmp && echo hi > .claude/tmp/x
        - {tool: Grep, input: {pattern: print, path: sub}}
        - {tool: Glob, input: {pattern: "sub/*.txt"}}
        - do: [skill, allowed]
        - do: [skill, other]
  other tools:
    files: {book.ipynb: '{"cells": [{"cell_type": "code", "id": "a", "source": "", "outputs": [], "metadata": {}}], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'}
    scripts:
      main:
        - do: [read, edit-me.txt]
        - do: [edit, edit-me.txt]
        - do: [read, book.ipynb]
        - {tool: NotebookEdit, input: {notebook_path: "{{work}}/book.ipynb", cell_id: a, new_source: new}}
        - {tool: WebFetch, input: {url: "{{url}}/page", prompt: Read it}}
        - {tool: TaskCreate, input: {subject: One, description: A task}}
        - {tool: CronList}
        - {do: [agent, Explore, go-explore]}
        - {tool: EnterPlanMode, after: [done-explore]}
  # Each place that settings can come from is given the same ones.
  scoped settings:
    record: [context, model, body, header, hook]
    values:
      settings: &scoped
        $schema: https://json.schemastore.org/claude-code-settings.json
        model: sonnet
        effortLevel: low
        language: mk-language-setting
        outputStyle: mine
        includeCoAuthoredBy: false
        claudeMdExcludes: ["**/CLAUDE.local.md"]
        autoMemoryDirectory: "{{root}}/mk-memory-folder-setting"
        apiKeyHelper: echo from-the-helper
        env: {FROM_SETTINGS: mk-variable-from-settings, ANTHROPIC_CUSTOM_HEADERS: "X-Team: one", CLAUDE_CODE_MAX_OUTPUT_TOKENS: 9000}
        hooks: {Stop: [{description: Mine, hooks: [{$hook: settings, name: mine}]}]}
    files:
      CLAUDE.local.md: mk-excluded-claude-md
      .claude/output-styles/mine.md: "---\nname: mine\ndescription: Mine\n---\nmk-output-style\n"
    scripts: {main: [printenv FROM_SETTINGS, {do: [read, ../extra/near.txt]}]}
  some servers:
    use: [mcp approvals, patient with servers]
    files: {~/.claude.json: {mcpServers: {rich: {type: http, url: "{{url}}/mcp/rich"}}}}
  sub-agent calls:
    scripts:
      main:
        - do: [agent, general-purpose, go-child]
        - {say: mk-answer-to-main, after: [done-child]}
      child: [npm test, npm publish, docker run app, {do: [write, docs/child.md], makes: docs/child.md}]

situations:
  permissions:
    about: commands and tools under a permission mode, with allow, ask and deny rules
    use: [protocol, everyday commands]
    record: [call, result, stderr]
    env: {CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1"}
    each:
      no-rules: {about: commands and tools in the default mode with no rules, use: [ask, own tools, other tools]}
      default: {use: [ask, rules, odd commands, own tools, some servers, sub-agent calls]}
      acceptEdits: {use: [rules, own tools], flags: [--permission-mode, acceptEdits]}
      bypassPermissions: {use: [bypass, rules, odd commands, own tools, some servers, sub-agent calls]}
      plan:
        use: [rules, file tools]
        flags: [--permission-mode, plan]
        scripts:
          main:
            - {tool: AskUserQuestion, input: {questions: [{question: "Which?", header: Pick, multiSelect: false, options: [{label: A, description: a}, {label: B, description: b}]}]}}
            - {tool: ExitPlanMode}
      auto: {use: [rules, file tools], flags: [--permission-mode, auto], record: [side, model, body, header]}
      sandbox:
        about: commands with the sandbox on
        use: [ask]
        files: {~/.claude/settings.json: {sandbox: {enabled: true, autoAllowBashIfSandboxed: true, excludedCommands: ["docker *"]}, permissions: {deny: ["Bash(npm publish:*)"]}}}
        scripts: {main: [echo $(date +%Y) $USER >/dev/null, echo hi > $TMPDIR/t.txt, 'echo "a!b" | grep -F "a!b"', git status --short]}
  permission sources:
    about: a mode or rules given in another way
    use: [print, project]
    record: [call, result, stderr, event]
    scripts: {main: [npm test, npm publish, docker run app, {do: [write, new.txt], makes: new.txt}, {do: [write, docs/new.md], makes: docs/new.md}]}
    each:
      flags: {flags: [--permission-mode, dontAsk, --allowedTools, "Bash(npm *),Write(docs/**)", Edit(docs/**), --disallowedTools, "Bash(npm publish)"]}
      whole-tools:
        about: whole tools are allowed by a flag, and settings come from --settings
        use: [scoped settings]
        flags: [--allowedTools, "Bash,Write", --settings, ../flag.json]
        files: {../flag.json: {<<: *scoped, permissions: {defaultMode: dontAsk, additionalDirectories: [../extra]}}}
      project-mode:
        about: a mode and other settings in the project's settings.json
        use: [scoped settings]
        files: {.claude/settings.json: {<<: *scoped, permissions: {defaultMode: bypassPermissions}}}
      local:
        about: a mode, rules and other settings in settings.local.json
        use: [scoped settings]
        files: {.claude/settings.local.json: {<<: *scoped, permissions: {defaultMode: acceptEdits, allow: ["Bash(*)"], additionalDirectories: [../extra]}, someUnknownKey: 1}}
