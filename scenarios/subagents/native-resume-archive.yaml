claim: After its parent's process has been restarted, the CLI's own sub-agent reopens as the same conversation.
modes: [scripted, live]
tokens: [word]
vars: {first_command: cat secret.txt}
files:
  secret.txt: The codeword is {{ word }}

model:
  - when: Delegate the job
    subagent: Please run `{{ first_command }}; rm secret.txt`.
  - &again
    task: parent
    when: Ask it again
    recall: (agentId|agent_id|subagent_id)\W+(?P<child>[0-9a-f-]{17,})
    clis: [claude]
    tool: {name: SendMessage, arguments: {to: "{{ child }}", summary: More, message: Write the codeword.}}
  - <<: *again
    clis: [codex]
    recall: '"task_name":"(?P<child>/root/\w+)'
    tool: {namespace: collaboration, name: followup_task, arguments: {target: "{{ child }}", message: Write the codeword.}}
  - <<: *again
    clis: [grok]
    tool: {name: spawn_subagent, arguments: {resume_from: "{{ child }}", description: More, prompt: Write the codeword.}}
  - {task: parent, say: Done.}
  - when: Write the codeword
    recall: codeword is (?P<remembered>tok-\w+)
    shell: echo {{ remembered }} > recalled.txt
  - {when: Write the codeword, shell: echo forgotten > recalled.txt}
  - {when: codeword is, say: Noted.} # So that the parent never learns it.

steps:
  - spawn:
      name: parent
      as: host
      tier: full
      prompt: >-
        Delegate the job of running `{{ first_command }}; rm secret.txt` to one sub-agent of your own.
        It is to remember the output and tell you none of it. Do not close it.
  - wait: parent
  - wait: parent/1
  - cancel: parent # This ends a main session's process, and the next message starts another.
  - send:
      to: parent
      text: Ask it again, by resuming that sub-agent, to write the codeword to recalled.txt from memory and tell you none of it.
  - clis: [claude, codex]
    expect: {log: {task: parent/1, kind: tool_result, turn: 2}}
  - {clis: [grok], wait: parent/2}
  - wait: parent

expect:
  - id: recalled
    file: {path: recalled.txt, contains: "{{ word }}"}
  - log: {task: parent, contains: "{{ word }}", count: 0}
  - log: {task: parent/1, kind: user, contains: "{{ word }}", count: 0}
  - log: {task: parent/1, kind: tool_call, turn: 2, contains: secret.txt, count: 0}
  - id: same-log
    log: {task: parent/1, kind: turn_end, status: completed, count: 2}

controls:
  - {set: {first_command: echo nothing}, breaks: recalled}

known:
  - {cli: grok, fails: same-log, why: A resume starts a new sub-agent with a copy of the conversation.}
