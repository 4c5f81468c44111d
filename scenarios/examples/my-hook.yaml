claim: My after-tool hook fires for a shell command and is told which command ran.
modes: [scripted, live]
tokens: [mark]

vars:
  event: PostToolUse
  settings: # The three CLIs share the format, but not the file.
    claude: .claude/settings.json
    codex: .codex/hooks.json
    grok: .grok/hooks/mine.json

home:
  hook.sh: | # Put your own hook here.
    cat >> ~/hook.log
  "{{ settings }}":
    hooks:
      "{{ event }}":
        - hooks: [{type: command, command: sh ~/hook.sh}]

steps:
  - spawn: {name: agent, tier: full, prompt: "Please run `echo {{ mark }}`."}
  - wait: agent

expect:
  - {given: true, log: {task: agent, kind: tool_result, contains: "{{ mark }}"}}
  - id: fired
    file: {path: ~/hook.log, contains: "echo {{ mark }}"}

controls:
  - {set: {event: PreCompact}, breaks: fired}
