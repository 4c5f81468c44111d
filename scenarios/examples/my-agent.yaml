claim: When the model starts my custom agent, that agent gets my instructions.
needs: [slow]
tokens: [rule]

vars:
  chosen: taster
  markdown: "---\nname: taster\ndescription: Tastes tea.\n---\nEnd with {{ rule }}.\n"

home: # Put your own agent here.
  claude: {.claude/agents/taster.md: "{{ markdown }}"}
  grok: {.grok/agents/taster.md: "{{ markdown }}"}
  codex:
    .codex/agents/taster.toml:
      name: taster
      description: Tastes tea.
      developer_instructions: End with {{ rule }}.

model:
  - when: Have it tasted
    subagent: {agent: "{{ chosen }}", prompt: Is it good?}

steps:
  - spawn: {name: agent, tier: full, prompt: Have it tasted.}
  - wait: agent

expect:
  - id: instructed
    request: {contains: [Is it good?, "{{ rule }}"]}

controls:
  - {set: {chosen: nobody}, breaks: instructed}
