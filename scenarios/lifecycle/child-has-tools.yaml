claim: A task's model is offered a shell in every tier, on a new session and on a resumed one.
limits: The report of an empty set of tools is the claim child-no-tools-reported.
vars:
  shell: {claude: Bash, codex: exec_command, grok: run_terminal_command}
  denied: []
  shell_on: true
home:
  claude:
    .claude/settings.json: {permissions: {deny: "{{ denied }}"}}
  codex:
    .codex/config.toml: {features: {shell_tool: "{{ shell_on }}"}}

steps:
  - spawn: {name: reader, tier: read, prompt: Hello.}
  - wait: reader
  - spawn: {name: worker, tier: work, prompt: Hello.}
  - id: resume
    send: {to: reader, tier: full, text: Hello again.}
  - wait: reader
  - wait: worker

expect:
  - request: {task: reader, without: Hello again., tools: {has: "{{ shell }}"}}
  - request: {task: worker, tools: {has: "{{ shell }}"}}
  - id: resumed
    request: {task: reader, contains: Hello again., tools: {has: "{{ shell }}"}}

controls:
  - {clis: [claude, codex], set: {denied: [Bash], shell_on: false}, breaks: resumed}
  - {clis: [grok], without: resume, breaks: resumed} # No setting of Grok's takes its shell away.
