claim: After a stream breaks off, the CLI asks again, and the result holds only the whole answer.
vars: {second: A whole answer.}
env:
  claude: {CLAUDE_CODE_MAX_RETRIES: "2"}
home:
  codex:
    .codex/config.toml: {model_providers: {lab: {stream_max_retries: 2}}}

model:
  - {times: 1, say: Half an ans, cut: inside}
  - say: "{{ second }}"

steps:
  - spawn: {name: child, prompt: Answer.}
  - wait: child
  - run: {name: result, argv: [dispatch, result, child]}

expect:
  - id: whole-only
    output: {of: result, exit: 0, contains: A whole answer., lacks: Half an ans}

controls:
  - {set: {second: Half an ans. A whole answer.}, breaks: whole-only}
