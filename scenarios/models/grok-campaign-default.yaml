claim: The vendor's server can change Grok's default model with no change to the configuration.
limits: >
  It holds only while the server's default differs from the one that Grok was built with. A signed-in
  account may be given another default than an API key is.
clis: grok
modes: live
vars: {chosen: null}

steps:
  - spawn: {name: child, model: "{{ chosen }}", prompt: Reply with one word.}
  - wait: child

expect:
  - {given: true, log: {task: child, kind: turn_end, status: completed}}
  - id: changed
    log: {task: child, model: "{{ models[0] }}", count: 0}

controls:
  - {set: {chosen: "{{ models[0] }}"}, breaks: changed}
