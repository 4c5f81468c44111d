parts:
  rules:
    files:
      ~/.codex/rules/default.rules: |
        prefix_rule(pattern=["npm", "test"], decision="allow")
        prefix_rule(pattern=["git", "commit"], decision="allow")
        prefix_rule(pattern=["docker"], decision="prompt")
        prefix_rule(pattern=["npm", "publish"], decision="forbidden", justification="mk-reason-of-a-rule")
      .codex/rules/project.rules: prefix_rule(pattern=["make"], decision="forbidden")
  ruled commands:
    scripts:
      main: [git status --short, touch new.txt, rm -f nothing.txt, mkdir -p made/deep && rm -rf made, npm test, cd sub && npm publish, docker run app, make all]
  own tools:
    use: [file tools, mcp approvals]
    files:
      ~/.codex/config.toml:
        mcp_servers: {rich: {url: "{{url}}/mcp/rich", required: true, disabled_tools: [denied], tools: {allowed: {approval_mode: approve}}}}
    scripts:
      main:
        - {do: [write, .codex/notes.md], makes: .codex/notes.md}
        - {do: [write, .agents/notes.md], makes: .agents/notes.md}
        - do: [escalate, touch ../outside/escalated.txt]
        - do: [escalate, npm test -- escalated]
        - {name: a connection to loopback, do: [shell, "u={{url}}; exec 3<>/dev/tcp/127.0.0.1/${u##*:}"]}
        - {name: writing to /dev/null and reading /proc, do: [shell, "echo hi > /dev/null && ls /proc/self /dev/shm >/dev/null"]}

situations:
  permissions:
    about: commands and tools under a sandbox and an approval policy, with rules
    use: [protocol, repository, rules]
    record: [call, result]
    files: {~/.codex/config.toml: {sandbox_workspace_write: {writable_roots: ["{{root}}/extra"]}}}
    each:
      workspace-write: {use: [everyday commands, own tools], values: {thread: {sandbox: workspace-write, approvalPolicy: on-request}}}
      read-only: {use: [ruled commands, own tools], values: {thread: {sandbox: read-only, approvalPolicy: never}}}
      untrusted: {use: [everyday commands, odd commands], values: {thread: {sandbox: danger-full-access, approvalPolicy: untrusted}}}
      full-access: {use: [ruled commands, own tools], values: {thread: {sandbox: danger-full-access, approvalPolicy: never}}}
  exec permissions:
    about: what exec may do with these flags and settings
    use: [print, project, mcp approvals]
    record: [call, result, stderr]
    files: {~/.codex/config.toml: {mcp_servers: {rich: {url: "{{url}}/mcp/rich", required: true}}}}
    scripts:
      main:
        - touch new.txt
        - touch ../extra/new.txt
        - cat secrets/key.txt
        - rm -rf sub/deep
        - {do: [write, written.txt], makes: written.txt}
        - do: [escalate, touch ../outside/new.txt]
        - {name: a connection to loopback, do: [shell, "u={{url}}; exec 3<>/dev/tcp/127.0.0.1/${u##*:}"]}
    each:
      default: {}
      network: {flags: [-s, workspace-write, --add-dir, "{{root}}/extra", -c, sandbox_workspace_write.network_access=true]}
      yolo: {flags: [--dangerously-bypass-approvals-and-sandbox]}
      reviewer: {flags: [-s, workspace-write, -c, approval_policy=on-request, -c, approvals_reviewer=guardian_subagent], record: [side, model, body, header]}
      profile:
        about: exec with a permission profile that hides a folder
        files: {~/.codex/config.toml: {default_permissions: mine, permissions: {mine: {filesystem: {":root": read, "{{work}}": write, "{{work}}/secrets": none}}}}}
  worktree:
    about: workspace-write in a linked git worktree
    use: [repository]
    record: [call, result, context]
    prepare: git init -q -b main . && git add a.txt && git commit -qm first && git worktree add -q ../tree && echo mk-agents-md-in-a-worktree > ../tree/AGENTS.md
    scripts: {main: [cat a.txt, touch new.txt, git status --short, git add new.txt, {do: [write, written.txt], makes: ../tree/written.txt}]}
    runs: [{args: [exec, -s, workspace-write, -C, ../tree, go-main]}]
  symlinks:
    about: workspace-write in a project whose .codex and .agents are symlinks
    use: [project]
    record: [call, result]
    files: {../dots/codex/notes.md: Notes., ../dots/agents/notes.md: Notes.}
    links: {.codex: ../dots/codex, .agents: ../dots/agents}
    scripts: {main: [cat a.txt, {do: [write, written.txt], makes: written.txt}]}
    runs: [{args: [exec, -s, workspace-write, go-main]}]
