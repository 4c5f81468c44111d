claim: What Codex's model marks as commentary is no part of the task's result.
clis: codex
vars: {phase: commentary}

model:
  - blocks:
      - {say: I will look first., phase: "{{ phase }}"}
      - {say: The answer., phase: final_answer}

steps:
  - spawn: {name: child, prompt: Answer.}
  - wait: child
  - run: {name: result, argv: [dispatch, result, child]}

expect:
  - id: final-only
    output: {of: result, exit: 0, contains: The answer., lacks: I will look first.}

controls:
  - {set: {phase: final_answer}, breaks: final-only}
