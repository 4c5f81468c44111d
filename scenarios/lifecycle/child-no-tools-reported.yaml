claim: A task whose model is offered no tool at all is reported.
limits: Only Claude Code tells its client which tools it offers.
clis: [claude]
vars: {denied: ["*"]}
home:
  .claude/settings.json: {permissions: {deny: "{{ denied }}"}}

steps:
  - spawn: {name: child, tier: full, prompt: Hello.}
  - wait: child
  - run: {name: events, argv: [dispatch, log, child]}

expect:
  - id: reported
    output: {of: events, contains: no tools}
  - request: {task: child, tools: {lacks: [Bash, Read]}}

controls:
  - {set: {denied: []}, breaks: reported}
