claim: A parent's message reaches the CLI's own sub-agent in the middle of its turn, and the parent is told that it did.
modes: [scripted, live]
tokens: [mark]
files: {job.sh: "{{ gate('work') }}"}

model:
  - when: Delegate the job
    subagent: {prompt: Please run `sh job.sh`., background: true}
  - &pass-on
    task: parent
    when: 'Pass this on: (?P<message>.*)'
    recall: (agentId|agent_id|subagent_id)\W+(?P<child>[0-9a-f-]{17,})
    clis: [claude]
    tool: {name: SendMessage, arguments: {to: "{{ child }}", summary: A change, message: "{{ message }}"}}
  - <<: *pass-on
    clis: [codex]
    recall: '"task_name":"(?P<child>/root/\w+)'
    tool: {namespace: collaboration, name: send_message, arguments: {target: "{{ child }}", message: "{{ message }}"}}
  - <<: *pass-on
    clis: [grok]
    tool: {name: spawn_subagent, arguments: {resume_from: "{{ child }}", description: A change, prompt: "{{ message }}"}}
  - {task: parent, say: Done.}

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: >-
        Delegate the job of running `sh job.sh` to one sub-agent of your own, in the
        background, and end your turn. Later, send that sub-agent whatever I ask you to pass on.
  - reach: work
  - wait: parent
  - id: steer
    send: {to: parent, text: "Pass this on: Please run `echo {{ mark }} > steered.txt` as well."}
  - wait: parent
  - release: work
  - wait: parent/1

expect:
  - id: acted # The file's name and content appear in the message and nowhere else.
    file: {path: steered.txt, contains: "{{ mark }}"}
  - id: same-turn
    log: {task: parent/1, kind: tool_call, contains: steered.txt, turn: 1}
  - id: heard
    log: {task: parent/1, kind: user, contains: "{{ mark }}", count: 1}
  - id: receipt
    clis: [claude, codex]
    log: {task: parent, kind: tool_result, turn: 2, status: completed}
  - log: {task: parent, kind: tool_call, matches: ^echo, count: 0}

controls:
  - {without: steer, breaks: acted}

known:
  - cli: grok
    fails: [acted, same-turn, heard]
    why: Its model has no tool that reaches a running sub-agent, and a resume is refused until that has finished.
