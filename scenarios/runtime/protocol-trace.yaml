claim: With tracing on, the raw traffic in both directions is written to the task's directory.
modes: [scripted, live]
needs: sh
tokens: [mark]
vars: {trace: 1}
env: {DISPATCH_TRACE_PROTOCOL: "{{ trace }}"}

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `echo {{ mark }}`."}
  - wait: child
  - run:
      name: trace
      argv: [sh, -c, 'cat "$DISPATCH_HOME/tasks/{{ tasks.child.id }}/protocol.log"']

expect:
  - id: traced
    output: {of: trace, matches: "(?s) > [^\n]*{{ mark }}.* < [^\n]*{{ mark }}"}

controls:
  - {set: {trace: ""}, breaks: traced}
