claim: A tab in a pasted prompt is logged as a tab.
modes: [scripted, live]
via: terminal
vars: {gap: "\t"}

steps:
  - spawn: {name: main, tier: full, prompt: "left{{ gap }}right"}
  - wait: main

expect:
  - id: kept
    log: {task: main, kind: user, contains: "left\tright"}

controls:
  - {set: {gap: " "}, breaks: kept}

known:
  - {cli: [claude, grok], fails: kept, why: The input box turns a tab into four spaces.}
