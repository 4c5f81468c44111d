claim: A pending approval is handed over before older results.
modes: [scripted, live]
needs: echo
home: # The user's settings make `touch` ask, even in the full tier.
  claude: {.claude/settings.json: {permissions: {ask: ["Bash(touch:*)"]}}}
  codex: {.codex/rules/user.rules: 'prefix_rule(pattern=["touch"], decision="prompt")'}
  grok: {.grok/config.toml: {permission: {ask: ["Bash(touch *)"]}}}

steps:
  - spawn: {name: child, tier: full, prompt: Say something.}
  - wait: child
  - send: {to: child, text: "Please run `touch made.txt`."}
  - id: before
    run: {name: asked, argv: [echo, "{{ tasks.child.request }}"]} # Waits for the request.
  - run: {name: inbox, argv: [dispatch, inbox]}
  - cancel: child

expect:
  - id: approval-first
    output: {of: inbox, matches: "(?s)needs approval.*finished turn 1"}

controls:
  - {replace: {before: {deny: child}}, breaks: approval-first}
