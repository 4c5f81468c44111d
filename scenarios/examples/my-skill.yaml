claim: The CLI finds my skill in the project and names it to the model.
limits: It does not show that a real model chooses the skill.

vars:
  skills: {claude: .claude/skills, codex: .agents/skills, grok: .grok/skills}

files:
  "{{ skills }}/teapot-notes": {from: files/teapot-notes} # Put your own skill here.

steps:
  - spawn: {name: agent, prompt: Say hello.}
  - wait: agent

expect:
  - id: offered # By name, because Codex can leave the descriptions out.
    request: {task: agent, contains: teapot-notes}

controls:
  - {set: {skills: elsewhere}, breaks: offered}
