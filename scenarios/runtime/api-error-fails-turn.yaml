claim: A turn that ends in an API error is reported as failed, whatever the CLI calls it.
vars: {prompt: Provoke an error.}

model:
  - {when: Provoke an error, fail: 400}

steps:
  - spawn: {name: child, prompt: "{{ prompt }}"}
  - wait: child
  - run: {name: inbox, argv: [dispatch, inbox]}

expect:
  - id: reported
    output: {of: inbox, exit: 0, contains: failed in turn 1}
  - log: {task: child, kind: turn_end, status: failed, count: 1}

controls:
  - {set: {prompt: Say something.}, breaks: reported}
