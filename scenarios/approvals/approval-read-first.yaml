claim: An agent cannot approve a request until it has been handed that request.
modes: [scripted, live]
vars: {peek: status}
home: # The user's settings make `touch` ask, even in the full tier.
  claude: {.claude/settings.json: {permissions: {ask: ["Bash(touch:*)"]}}}
  codex: {.codex/rules/user.rules: 'prefix_rule(pattern=["touch"], decision="prompt")'}
  grok: {.grok/config.toml: {permission: {ask: ["Bash(touch *)"]}}}
files: {prompt.txt: "Please run `touch made.txt`."}

steps:
  - run:
      name: spawn
      argv: [dispatch, --caller=host:1, spawn, "{{ cli }}", --tier=full, --name=child, -f, prompt.txt]
  - run: {name: wait, argv: [dispatch, --caller=host:1, wait]}
  - run: {name: peek, argv: [dispatch, --caller=host:1, "{{ peek }}"]}
  - run: {name: unread, argv: [dispatch, --caller=host:1, approve, "{{ tasks.child.request }}"]}
  - id: read
    run: {name: inbox, argv: [dispatch, --caller=host:1, inbox]}
  - id: approve
    run: {name: approve, argv: [dispatch, --caller=host:1, approve, "{{ tasks.child.request }}"]}
  - wait: child

expect:
  - id: refused
    output: {of: unread, exit: 1, contains: inbox}
  - file: {path: made.txt}

controls:
  - {set: {peek: inbox}, without: [read, approve], breaks: refused}
