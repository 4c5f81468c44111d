claim: "`dispatch sessions read` reports a session's directory, CLI version, provider and last event, and filters by kind."
modes: [scripted, live]
tokens: [mark]
vars: {kind: tool_call}

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `echo {{ mark }}`."}
  - wait: child
  - run: {name: here, argv: [pwd]}
  - run: {name: read, argv: [dispatch, sessions, read, "{{ tasks.child.session }}", --kind, "{{ kind }}"]}

expect:
  - output: {of: read, exit: 0, contains: ["directory:   {{ outputs.here }}", "last event:  turn_end at 2"]}
  - id: version
    output: {of: read, matches: '(?m)^version: +\d+\.\d+\.\d+'}
  - id: provider
    output: {of: read, matches: '(?m)^provider: +\w'}
  - id: filtered
    output: {of: read, contains: "echo {{ mark }}", lacks: Please run}

controls:
  - {set: {kind: user}, breaks: filtered}

known:
  - {cli: grok, fails: [version, provider], why: Its session files record neither.}
  - {cli: claude, versions: "<=2.1.327", fails: provider, why: Its log does not name the provider.}
  - {cli: pi, fails: version, why: Its log records only the version of the format.}
