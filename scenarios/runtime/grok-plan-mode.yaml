claim: A Grok task can write once its model has left plan mode, and in the next turn even if it has not.
clis: grok
vars: {first: exit_plan_mode}

model:
  - {when: Plan first|Plan again, tool: {name: enter_plan_mode, arguments: {}}}
  - {when: Now write, write: {path: later.txt, content: x}}
  - {recall: Plan again, say: Here is the plan.}
  - {recall: "(?s)Plan first.*(?:approved|exited)(?!.*first\\.txt)", write: {path: first.txt, content: x}}
  - {when: exit_plan_mode, tool: {name: "{{ first }}", arguments: {}}}

steps:
  - spawn: {name: child, tier: full, prompt: Plan first.}
  - wait: child
  - send: {to: child, text: Plan again.}
  - wait: child
  - send: {to: child, text: Now write the file.}
  - wait: child

expect:
  - id: same-turn
    file: {path: first.txt, exists: true}
  - file: {path: later.txt, exists: true}
  - log: {task: child, kind: turn_end, status: completed, count: 3}

controls:
  - {set: {first: scheduler_list}, breaks: same-turn}
