claim: With the guide's wording, a built-in sub-agent waits in the background and names its own task.
limits: Team-mates are not covered.
clis: [claude]
modes: [live]
vars:
  how: Read `dispatch guide --host claude` and follow it.
files:
  brief.md: Please run `sleep 5`, then say hello.

# Dispatched children are counted first, so the built-in one is host/2.
steps:
  - spawn:
      name: host
      as: host
      tier: full
      prompt: |
        Start one sub-agent with your Agent tool, and give it exactly this prompt:
        "Run `dispatch spawn claude --name greeter --tier full -f brief.md` and report its result. {{ how }}"
  - id: collected
    expect:
      - log: {task: host/2, kind: tool_result, contains: <result>}

expect:
  - id: named
    log: {task: host/2, kind: tool_call, matches: 'dispatch inbox +\w'}
  - log: {task: host/2, kind: tool_result, contains: running in background}

controls:
  - {set: {how: "Collect with exactly `dispatch wait; dispatch inbox`."}, breaks: named}
