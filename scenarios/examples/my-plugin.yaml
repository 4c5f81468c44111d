claim: My plugin installs with the CLI's own commands, the model hears of its skill, and its hook fires.
limits: On Codex it does not show that the hook fires.
tokens: [mark]

vars:
  installed: [~/plugin]

home:
  plugin: {from: files/teapot-plugin} # Put your own plugin here.

plugins: "{{ installed }}"

steps:
  - spawn: {name: agent, tier: full, prompt: "Please run `echo {{ mark }}`."}
  - wait: agent

expect:
  - id: offered
    request: {contains: brew-a-pot}
  - id: fired
    clis: [claude, grok]
    file: {path: ~/plugin.log, contains: "echo {{ mark }}"}

controls:
  - {set: {installed: []}, breaks: offered}

known:
  - {cli: grok, fails: fired, why: Grok lists a plugin's hooks but does not run them.}
