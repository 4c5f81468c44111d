claim: A sandboxed task's change reaches the project only by landing, also after a restart and gc.
needs: [linux, bwrap]
sandbox: true
tokens: [mark]

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `echo {{ mark }} > made.txt`."}
  - wait: child
  - run: {name: collect, argv: [dispatch, inbox]}
  - restart: daemon
  - run: {name: gc, argv: [dispatch, gc]}
  - send: {to: child, text: "Please run `cp made.txt copy.txt`."}
  - wait: child
  - expect: {file: {path: made.txt, exists: false}}
  - run: {name: changes, argv: [dispatch, changes, "{{ tasks.child.id }}"]}
  - id: land
    run: {name: land, argv: [dispatch, land, "{{ tasks.child.id }}"]}

expect:
  - output: {of: changes, exit: 0, contains: [made.txt, copy.txt]}
  - id: landed
    file: {path: copy.txt, contains: "{{ mark }}"}
  - log: {task: child, kind: turn_end, status: completed, count: 2}

controls:
  - {without: land, breaks: landed}
