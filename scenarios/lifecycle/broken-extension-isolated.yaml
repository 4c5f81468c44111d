claim: An MCP server that fails to start is reported, and the task still does its work.
limits: A plugin that fails to load is not tried.
modes: [scripted, live]
tokens: [mark]
vars:
  server: {command: [sh, -c, exit 1]}
mcp:
  flimsy: "{{ server }}"

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `echo {{ mark }} > made.txt`."}
  - wait: child
  - run: {name: events, argv: [dispatch, log, child]}

expect:
  - file: {path: made.txt, contains: "{{ mark }}"}
  - log: {task: child, kind: turn_end, status: completed, count: 1}
  - id: reported
    output: {of: events, contains: flimsy did not load}

controls:
  - {set: {server: {tools: [jot]}}, breaks: reported}
