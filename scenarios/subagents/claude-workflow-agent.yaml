claim: An agent that a Claude Code workflow starts is a sub-agent of the session, and the workflow's journal is no session.
clis: claude
vars: {prompt: Start the workflow.}

model:
  - when: Start the workflow
    tool:
      name: Workflow
      arguments:
        script: |
          export const meta = {name: 'one', description: 'One agent.'}
          return await agent('Please run `touch made`.')

steps:
  - spawn: {name: child, tier: full, prompt: "{{ prompt }}"}
  - wait: child
  - run: {name: list, argv: dispatch sessions list}

expect:
  - id: listed
    output: {of: list, exit: 0, contains: sub-agent, lacks: journal}

controls:
  - {set: {prompt: Hello.}, breaks: listed}
