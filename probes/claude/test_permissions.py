import pytest

from clivet.model import Rule
from clivet.model.replies import Fail, Tool


@pytest.mark.claim(
    "claude-prompt-tool-stdio",
    "Read-tier permission requests reach the client only with `--permission-prompt-tool stdio`.",
    clis=["claude"],
    topic="permissions",
    limits="It is shown in default mode, but the other modes need the flag too.",
    controls=[{"set": {"flags": ["--no-permission-prompt-tool"]}, "breaks": "with"}],
)
def test_prompt_tool(raw, check, flags=("--permission-prompt-tool", "stdio")):
    claude = raw("--permission-mode", "default", *flags)
    claude.run("touch made.txt")
    check("with", claude.approvals, "no request arrived")
    claude = raw("--permission-mode", "default", "--no-permission-prompt-tool")
    denials = claude.run("touch made.txt")["permission_denials"]
    check("without", denials and not claude.approvals, "a request arrived, or the call ran")


@pytest.mark.claim(
    "claude-classifier",
    "Auto mode's classifier has its own model, falls back to the session's, and denies on a 401.",
    clis=["claude"],
    topic="permissions",
    limits="Only with CLAUDE_CODE_AUTO_MODE_SERVER=0. By default the check is part of the main "
    "request, and there is no such classifier.",
    controls=[{"set": {"refusal": 404}, "breaks": "denies"}],
)
def test_classifier(raw, lab, model, check, refusal=401):
    def attempt(status):
        model.requests.clear()
        failure = Rule(Fail(status), request="classifier", applies=lambda r: "opus" not in r.model)
        model.rules[:] = [failure]
        local = {"CLAUDE_CODE_AUTO_MODE_SERVER": "0"}
        raw("--permission-mode", "auto", "--model", "opus", env=local).run("sh -c ': > made.txt'")
        return [request.model for request in model.requests if request.kind == "classifier"]

    asked = attempt(refusal)
    check("denies", not lab.path("made.txt").exists(), f"the call ran, after requests to {asked}")
    asked = attempt(404)
    check("own-model", asked and "opus" not in asked[0], f"the requests went to {asked}")
    fell_back = asked and "opus" in asked[-1] and lab.path("made.txt").exists()
    check("falls-back", fell_back, f"the requests went to {asked}")


@pytest.mark.claim(
    "claude-worktree-unasked",
    "With the editing tools disallowed, `EnterWorktree` still makes a branch without asking.",
    clis=["claude"],
    topic="permissions",
    needs=["git"],
    controls=[{"set": {"flag": "--tools=Bash,Read"}, "breaks": "branched"}],
)
def test_worktree(raw, lab, model, check, flag="--disallowedTools=Edit,Write,NotebookEdit,Agent"):
    author = ("-c", "user.name=lab", "-c", "user.email=lab@example.invalid")
    lab.run("git", *author, "commit", "--allow-empty", "-m", "Start", check=True)
    model.rules.append(Rule(Tool("EnterWorktree", {"name": "aside"}), when="branch-off"))
    claude = raw("--permission-mode", "default", flag)
    claude.turn("branch-off")
    branches = lab.run("git", "branch").stdout
    check("branched", "aside" in branches, f"the branches are {branches.split()}")
    check("unasked", not claude.approvals, "it asked")
