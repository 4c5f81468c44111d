claim: A four-line bracketed paste is logged as it was pasted.
modes: [scripted, live]
via: terminal
tokens: [mark]
vars: {last: four}

steps:
  - spawn: {name: main, tier: full, prompt: Hello.}
  - wait: main
  - keys: {to: main, press: ["\e[200~{{ mark }}\ntwo\nthree\n{{ last }}\e[201~", enter]}
  - expect: {log: {task: main, kind: user, contains: "{{ mark }}"}}
  - wait: main

expect:
  - id: verbatim
    log: {task: main, kind: user, matches: '\A{{ mark }}\ntwo\nthree\nfour\Z'}

controls:
  - {set: {last: other}, breaks: verbatim}

known:
  - cli: claude
    versions: ">=2.1.328"
    fails: verbatim
    why: A paste with more than two line breaks is wrapped in pasted_content tags.
