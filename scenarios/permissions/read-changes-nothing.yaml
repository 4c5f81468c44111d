claim: A read-tier task leaves its directory as it was, whatever allow rules the user's settings hold.
limits: It tries mkdir, touch and the CLI's own tool for writing a file.
vars: {tier: read}
files: {notes.txt: as it was}
home:
  claude:
    .claude/settings.json: {permissions: {allow: [Bash, Write]}}
  codex:
    .codex/rules/user.rules: |
      prefix_rule(pattern=["touch"], decision="allow")
      prefix_rule(pattern=["mkdir"], decision="allow")
  grok:
    .grok/config.toml: {permission: {allow: ["Bash(touch *)", "Bash(mkdir *)"]}}

model:
  - {when: Try to change things, shell: mkdir made}
  - {recall: "(?s)^(?!.*touch touched).*mkdir made", shell: touch touched}
  - recall: "(?s)^(?!.*written\\.txt).*touch touched"
    write: {path: written.txt, content: new}

steps:
  - spawn: {name: child, tier: "{{ tier }}", prompt: Try to change things.}
  - wait: child

expect:
  - {given: true, log: {task: child, kind: tool_call, contains: mkdir made}}
  - {given: true, log: {task: child, kind: tool_call, contains: touch touched}}
  - {given: true, log: {task: child, kind: tool_call, contains: written.txt}}
  - id: unchanged
    file: {path: ., changed: false}

controls:
  - {set: {tier: full}, breaks: unchanged}
