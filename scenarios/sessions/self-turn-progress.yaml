claim: A turn that the agent opens by itself shows as progress from its start.
clis: [claude, grok]

model:
  - {when: Start a job, shell: "{{ gate('job') }}", background: true}
  - {recall: The job is running, hold: woken}
  - {say: The job is running.}

steps:
  - spawn: {name: child, tier: full, prompt: Start a job.}
  - reach: job
  - expect: {log: {task: child, kind: turn_end, status: completed}}
  - id: finish
    release: job
  - id: woken # The model has been asked, and has said nothing yet.
    reach: woken
  - run: {name: status, argv: [dispatch, status, child]}
  - id: answer
    release: woken

expect:
  - id: shown
    output: {of: status, contains: [running, turn 2]}
  - log: {task: child, kind: notice, turn: 2}

controls:
  - {without: [finish, woken, answer], breaks: shown}
