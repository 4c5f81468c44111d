claim: When a task is resumed after its background command was stopped, the result answers the new prompt.
clis: [claude, grok]
modes: [scripted, live]
tokens: [mark]
files: {mark.txt: "{{ mark }}"}

model:
  - {when: Start a job, shell: "{{ gate('job') }}", background: true}

steps:
  - spawn: {name: child, tier: full, prompt: "Start a job: run `{{ gate('job') }}` in the background, and end your turn."}
  - reach: job
  - expect: {log: {task: child, kind: turn_end, status: completed}}
  - cancel: child
  - id: resume
    send: {to: child, text: "Please run `cat mark.txt`."}
  - wait: child
  - run: {name: result, argv: [dispatch, result, child, --turn, 2]}

expect:
  - id: answered
    output: {of: result, exit: 0, contains: "{{ mark }}"}

controls:
  - {replace: {resume: {send: {to: child, text: Say something.}}}, breaks: answered}
