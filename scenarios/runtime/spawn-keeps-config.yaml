claim: Starting a task in a repository leaves the user's settings file for the CLI as it was.
limits: >
  Claude Code's counters in ~/.claude.json are not compared. Grok notes its very first start in its
  settings, so the home here has that note already.
modes: [scripted, live]
vars:
  settings: {claude: ~/.claude/settings.json, codex: ~/.codex/config.toml, grok: ~/.grok/config.toml}
  command: echo hello
home:
  claude: {.claude/settings.json: {permissions: {allow: ["Bash(ls:*)"]}}}
  grok:
    .grok/config.toml:
      permission: {allow: ["Bash(ls *)"]}
      marketplace: {default_skills_installs_purged: true}

steps:
  - spawn: {name: child, tier: full, model: "{{ models[1] }}", prompt: "Please run `{{ command }}`."}
  - wait: child

expect:
  - {given: true, log: {task: child, kind: tool_result, status: completed}}
  - id: untouched
    file: {path: "{{ settings }}", exists: true, changed: false}

controls:
  - {set: {command: "echo >> {{ settings }}"}, breaks: untouched}
