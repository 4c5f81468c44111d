claim: An answer that arrives in several blocks, after thinking, is one text in the task's result.
clis: [claude, grok]
vars: {second: 'rty-two"}'}

model:
  - blocks:
      - think: Pondering.
      - say: '{"answer": "fo'
      - say: "{{ second }}"

steps:
  - spawn: {name: child, prompt: Answer in JSON.}
  - wait: child
  - run: {name: result, argv: [dispatch, result, child]}

expect:
  - id: whole
    output: {of: result, exit: 0, contains: '{"answer": "forty-two"}', lacks: Pondering}

controls:
  - {set: {second: ' rty-two"}'}, breaks: whole}
