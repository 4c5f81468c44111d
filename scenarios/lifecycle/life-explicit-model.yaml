claim: A dispatched child runs a tool on the model and effort that its parent chose, and the parent's own stay as they were.
via: [dispatch, terminal]
tokens: [mark]
vars: {choice: "--model {{ models[1] }} --effort low"}
files:
  task.txt: Please run `echo {{ mark }} > made.txt`.

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      model: "{{ models[0] }}"
      effort: high
      prompt: Please run `dispatch spawn {{ cli }} --tier full {{ choice }} -f task.txt && dispatch wait`.
  - wait: parent
  - wait: parent/1

expect:
  - id: chosen
    request: {task: parent/1, model: "{{ models[1] }}", effort: low, count: 2}
  - log: {task: parent/1, kind: tool_call, contains: made.txt, model: "{{ models[1] }}"}
  - file: {path: made.txt, contains: "{{ mark }}"}
  - id: unchanged # The second of these requests is made after the child has finished.
    request: {task: parent, model: "{{ models[0] }}", effort: high, count: 2}

controls:
  - {set: {choice: ""}, breaks: chosen}
