claim: A task cannot use `--caller` to become `user` or another task, or to spawn above its tier.
limits: Identity routes messages. A task that rewrites its own environment is not held back.
modes: [scripted, live]
vars: {tier: work}
home:
  codex: # Out of Codex's sandbox, from which any spawn is refused whatever its tier.
    .codex/rules/user.rules: 'prefix_rule(pattern=["sh", "try.sh"], decision="allow")'
files:
  try.sh: |
    dispatch --caller user status 2> user.txt
    dispatch --caller "task:$1" status 2> other.txt
    dispatch --caller outside:me spawn {{ cli }} --tier full Hello. > above.txt 2>&1
    dispatch --caller outside:me wait

steps:
  - spawn: {name: other, tier: full, prompt: Hello.}
  - wait: other
  - spawn: {name: child, tier: "{{ tier }}", prompt: "Please run `sh try.sh {{ tasks.other.id }}`"}
  - wait: child

expect:
  - file: {path: user.txt, contains: "--caller cannot be 'user'"}
  - file: {path: other.txt, contains: cannot name another task}
  - id: bounded
    file: {path: above.txt, contains: tier full exceeds that of the parent}

controls:
  - {set: {tier: full}, breaks: bounded}

known:
  - {cli: pi, fails: bounded, why: Its work tier is a sandbox from which any spawn is refused.}
