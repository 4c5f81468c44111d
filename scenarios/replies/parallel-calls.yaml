claim: Each of two calls in one reply is logged, with its own outcome.
vars: {code: 3}

model:
  - when: Run both
    blocks:
      - shell: echo first-call
      - shell: echo second-call; exit {{ code }}

steps:
  - spawn: {name: child, tier: full, prompt: Run both.}
  - wait: child

expect:
  - log: {task: child, kind: tool_result, status: completed, contains: first-call}
  - id: told-apart
    log: {task: child, kind: tool_result, status: failed, contains: second-call, lacks: first-call}

controls:
  - {set: {code: 0}, breaks: told-apart}
