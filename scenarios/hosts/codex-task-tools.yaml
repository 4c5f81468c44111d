claim: A read-tier Codex task can ask, list its questions and tell by MCP, with the socket blocked.
clis: [codex]
modes: [scripted, live]
tokens: [mark]
vars: {sibling: sibling}

model:
  - task: child
    when: 'Inquire about (?P<topic>tok-\w+)'
    mcp: {server: dispatch, tool: ask, arguments: {question: "What is {{ topic }}?"}}
  - {task: child, when: Asked q1, mcp: {server: dispatch, tool: answers}}
  - task: child
    when: 'What is (?P<topic>tok-\w+)'
    mcp: {server: dispatch, tool: tell, arguments: {task: "{{ sibling }}", note: "I asked about {{ topic }}"}}

steps:
  - spawn: {name: sibling, tier: full, prompt: "Please run `{{ gate('work') }}`"}
  - reach: work
  - spawn:
      name: child
      tier: read
      prompt: >-
        Inquire about {{ mark }} with dispatch's MCP tools. Ask "What is {{ mark }}?", list your
        questions with the answers tool, then tell the task {{ sibling }} "I asked about {{ mark }}".
  - wait: child
  - release: work
  - wait: sibling
  - run: {name: inbox, argv: [dispatch, inbox]}

expect:
  - id: told
    log: {task: sibling, kind: user, contains: "I asked about {{ mark }}"}
  - log: {task: child, kind: tool_result, tool: mcp__dispatch__answers, contains: "{{ mark }}"}
  - output: {of: inbox, contains: ["<question>", "What is {{ mark }}?"]}

controls:
  - {set: {sibling: nobody}, breaks: told}
