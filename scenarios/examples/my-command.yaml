claim: My slash command sends its text to the model, with the arguments that were typed.
limits: Codex has no such commands. Its users call a skill as `$NAME`.
clis: [claude, grok]
via: terminal
needs: [slow]
tokens: [name]

vars:
  commands: {claude: .claude/commands, grok: .grok/commands}
  text: Welcome $ARGUMENTS to the tea room.

home:
  "{{ commands }}/greet.md": "{{ text }}" # Put your own command here.

steps:
  - spawn: {name: agent, prompt: "/greet {{ name }}"}
  - expect: {request: {contains: "{{ name }}"}}
  - wait: agent

expect:
  - id: expanded
    request: {contains: "Welcome {{ name }} to the tea room."}

controls:
  - {set: {text: Ignore $ARGUMENTS.}, breaks: expanded}
