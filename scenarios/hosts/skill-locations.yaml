claim: Each CLI finds the skill in its own directory, and Grok also reads the other two.
home:
  .claude/skills/of-claude/SKILL.md: &skill |
    ---
    description: A skill for the lab.
    ---
  .agents/skills/of-codex/SKILL.md: *skill
  .grok/skills/of-grok/SKILL.md: *skill

steps:
  - id: install
    run: {name: install, argv: [dispatch, skill, install, "{{ cli }}"]}
  - spawn: {name: host, as: host, prompt: Hello.}
  - wait: host

expect:
  - id: found
    request: {task: host, matches: '(?m)^\W*dispatch: |<name>dispatch</name>'}
  - {clis: [claude], request: {task: host, contains: of-claude, lacks: [of-codex, of-grok]}}
  - {clis: [codex], request: {task: host, contains: of-codex, lacks: [of-claude, of-grok]}}
  - {clis: [grok], request: {task: host, contains: [of-claude, of-codex, of-grok]}}

controls:
  - {without: install, breaks: found}
