claim: When Claude Code takes a refused request to another model, the result is that model's answer alone.
clis: claude
vars: {second: Real answer.}

model:
  - {model: fable, say: Half an answer, stop: refusal, category: cyber}
  - say: "{{ second }}"

steps:
  - spawn: {name: child, model: fable, prompt: Answer.}
  - wait: child
  - run: {name: result, argv: [dispatch, result, child]}

expect:
  - id: fallback-only
    output: {of: result, exit: 0, contains: Real answer., lacks: Half an answer}

controls:
  - {set: {second: Half an answer. Real answer.}, breaks: fallback-only}
