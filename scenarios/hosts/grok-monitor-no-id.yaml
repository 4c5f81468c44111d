claim: A command that Grok's monitor starts lacks `GROK_SESSION_ID`.
clis: [grok]
modes: [scripted, live]
vars: {tool: monitor}

model:
  - when: Look at your environment
    tool:
      name: "{{ tool }}"
      arguments: {command: 'echo "session=$GROK_SESSION_ID." > seen.txt', description: A look}

steps:
  - spawn:
      name: host
      as: host
      tier: full
      prompt: Look at your environment by running `echo "session=$GROK_SESSION_ID." > seen.txt` with your {{ tool }} tool.
  - id: ran
    expect:
      - file: {path: seen.txt, contains: session=}

expect:
  - id: lacks
    file: {path: seen.txt, contains: session=.}

controls:
  - {set: {tool: run_terminal_command}, breaks: lacks}
