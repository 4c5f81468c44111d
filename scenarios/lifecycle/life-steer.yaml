claim: A parent's message reaches a dispatched child in the middle of its turn, and the parent is told that it did.
modes: [scripted, live]
tokens: [mark]
files:
  task.txt: Please run `{{ gate('work') }}`, then do whatever else I have asked by then.
  steer.txt: Please run `echo {{ mark }} > steered.txt` as well.

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: Please run `dispatch spawn {{ cli }} --tier full --name child -f task.txt` and nothing else.
  - reach: work
  - wait: parent
  - id: steer
    send: {to: parent, text: Please run `dispatch send child -f steer.txt` and nothing else.}
  - wait: parent
  - release: work
  - wait: parent/1

expect:
  - id: acted # The file's name and content appear in the message and nowhere else.
    file: {path: steered.txt, contains: "{{ mark }}"}
  - log: {task: parent/1, kind: user, contains: "{{ mark }}", turn: 1, count: 1}
  - log: {task: parent/1, kind: tool_call, contains: steered.txt}
  - log: {task: parent, kind: tool_call, lacks: dispatch, count: 0}
  - log: {task: parent, kind: tool_result, status: completed, contains: joins the running turn}

controls:
  - {without: steer, breaks: acted}
