claim: A denied command does not run, and the reason for the denial reaches the model.
tokens: [reason]
home: # The user's settings make `touch` ask, even in the full tier.
  claude: {.claude/settings.json: {permissions: {ask: ["Bash(touch:*)"]}}}
  codex: {.codex/rules/user.rules: 'prefix_rule(pattern=["touch"], decision="prompt")'}
  grok: {.grok/config.toml: {permission: {ask: ["Bash(touch *)"]}}}

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `touch made.txt`."}
  - id: decide
    deny: {task: child, reason: "Not now: {{ reason }}"}
  - wait: child

expect:
  - id: not-run
    file: {path: made.txt, exists: false}
  - request: {task: child, contains: "{{ reason }}"}

controls:
  - {replace: {decide: {approve: child}}, breaks: not-run}
