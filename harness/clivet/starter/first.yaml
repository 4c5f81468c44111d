# One file, one claim. Run it with: clivet run scenarios/first.yaml
claim: The project's instruction file reaches the model.

tokens: [rule] # A value that is fresh in every run.
vars:
  name: {claude: CLAUDE.md, codex: AGENTS.md, grok: AGENTS.md}

files: # Written into an empty workspace.
  "{{ name }}": "End every answer with {{ rule }}."

steps:
  - spawn: {name: agent, prompt: Say hello.}
  - wait: agent

expect:
  - id: instructed # Judged by what the real CLI sent to the scripted model.
    request: {task: agent, contains: "{{ rule }}"}
  - log: {task: agent, kind: turn_end, status: completed}

controls: # Sabotage the run: if the check still passes, it proves nothing.
  - {set: {name: UNREAD.md}, breaks: instructed}
