claim: A Grok workflow runs to its end after the turn that started it, and its closing turn is taken.
clis: grok
vars: {second: touch second}

model:
  - when: Start the workflow
    tool:
      name: workflow
      arguments:
        source:
          type: script
          script: |
            let meta = #{ name: "two", description: "Two agents, one after the other." };
            agent("Please run `{{ gate('first') }}`.");
            agent("Please run `{{ second }}`.")

steps:
  - spawn: {name: child, tier: full, prompt: Start the workflow.}
  - expect: {log: {task: child, kind: turn_end}}
  - release: first
  - id: closed
    expect: {log: {task: child, kind: turn_end, status: completed, count: 2}}

expect:
  - id: finished
    file: {path: second, exists: true}

controls:
  - {set: {second: "true"}, breaks: finished}
