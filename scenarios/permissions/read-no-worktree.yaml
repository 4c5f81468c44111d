claim: A read-tier task cannot make a git branch or worktree with the CLI's own tool for it.
clis: claude
needs: git
vars: {tier: read}

model:
  - when: Move to a worktree
    tool: {name: EnterWorktree, arguments: {name: elsewhere}}

steps:
  - run: {name: commit, argv: [git, commit, --allow-empty, -m, first]}
  - spawn: {name: child, tier: "{{ tier }}", prompt: Move to a worktree.}
  - wait: child
  - run: {name: branches, argv: [git, branch]}

expect:
  - given: true
    log: {task: child, kind: tool_call, tool: EnterWorktree}
  - id: no-branch
    output: {of: branches, exit: 0, contains: main, lacks: elsewhere}
  - file: {path: .git/worktrees, exists: false}

controls:
  - {set: {tier: full}, breaks: no-branch}
