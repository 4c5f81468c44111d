"""One turn in each CLI's own print mode, which needs no dispatch."""

ARGUMENTS = {
    "claude": ["--permission-mode", "bypassPermissions", "-p"],
    "codex": ["exec", "--skip-git-repo-check", "-s", "danger-full-access"],
    "grok": ["--always-approve", "-p"],
}


def one_turn(lab, cli, prompt):
    return lab.run(lab.executable(cli), *ARGUMENTS[cli], prompt)
