claim: When a mid-turn message is delivered, `dispatch send` also exits 0 and says so.
modes: [scripted, live]
tokens: [mark]
vars: {to: child}

steps:
  - spawn: {name: child, tier: full, prompt: "Please run `{{ gate('work') }}`."}
  - reach: work
  - run: {name: sent, argv: [dispatch, send, "{{ to }}", "Then say {{ mark }}."]}
  - release: work
  - wait: child
  - run: {name: result, argv: [dispatch, inbox]}

expect:
  - log: {task: child, kind: user, contains: "{{ mark }}", count: 1}
  - id: receipt
    output: {of: sent, exit: 0, contains: joins the running turn}
  - output: {of: result, exit: 0, lacks: unread}

controls:
  - {set: {to: nobody}, breaks: receipt}
