claim: The first prompt is logged exactly once although a start hook of the project is still running.
limits: The hook takes 3 s, so on a very busy machine it may have ended before the prompt is typed.
clis: claude
modes: [scripted, live]
via: terminal
tokens: [mark]
vars: {word: "{{ mark }}"}
files:
  .claude/settings.json: |
    {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "sleep 3; touch slow"}]}]}}

steps:
  - spawn: {name: main, tier: full, prompt: "Remember {{ word }}."}
  - wait: main

expect:
  - {given: true, file: {path: slow, exists: true}}
  - id: once
    log: {task: main, kind: user, contains: "{{ mark }}", count: 1}

controls:
  - {set: {word: nothing}, breaks: once}
