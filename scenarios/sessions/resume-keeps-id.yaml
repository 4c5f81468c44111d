claim: A resume keeps the session's id, and the id that its shell commands are given.
modes: [scripted, live]
vars:
  variable: {claude: CLAUDE_CODE_SESSION_ID, codex: CODEX_THREAD_ID, grok: GROK_SESSION_ID}
  again: Please run `printenv {{ variable }} > second.txt`.

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `printenv {{ variable }} > first.txt`."}
  - wait: child
  - id: resume
    send: {to: child, text: "{{ again }}"}
  - id: finish
    wait: child

expect:
  - file: {path: first.txt, contains: "{{ tasks.child.session }}"}
  - id: same-id
    file: {path: second.txt, contains: "{{ tasks.child.session }}"}
  - log: {task: child, kind: turn_end, status: completed, count: 2}

controls:
  - replace: # A new session writes the file too, but with an id of its own.
      resume: {spawn: {name: other, tier: full, prompt: "{{ again }}"}}
      finish: {wait: other}
    breaks: same-id
