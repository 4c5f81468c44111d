import pytest

from clivet.model import Rule
from clivet.model.replies import Fail, Tool

DENY_LIST = "--disallowedTools=Edit,Write,NotebookEdit,Agent"


@pytest.mark.claim(
    "claude-prompt-tool-stdio",
    "Read-tier permission requests reach the client only with `--permission-prompt-tool stdio`.",
    clis=["claude"],
    topic="permissions",
    limits="It is shown in default mode. For the full tier, see claude-prompt-tool-read-only.",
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
    "claude-prompt-tool-read-only",
    "Only the read tier needs `--permission-prompt-tool stdio`: with permissions bypassed, an "
    "`ask` rule reaches the client without it.",
    clis=["claude"],
    topic="permissions",
    known=[{"cli": "claude", "fails": ["without"], "why": "Every mode needs the flag."}],
)
def test_prompt_tool_in_full(raw, lab, check):
    def asks(*flags):
        claude = raw(*flags)
        claude.run("touch made.txt")
        return claude.approvals

    lab.write("~/.claude/settings.json", {"permissions": {"ask": ["Bash(touch:*)"]}})
    check.given(asks(), "with the flag, the rule reaches the client")
    check("without", asks("--no-permission-prompt-tool"), "no request arrived")


def check_classifier(raw, lab, check, refusal, env=None):
    """The server gives no verdict on the call, and fails each model but the session's."""

    def attempt(status):
        lab.model.requests.clear()
        lab.model.rules[:] = [
            Rule(Fail(status), request="classifier", applies=lambda r: "opus" not in r.model),
            Rule(Tool("Bash", {"command": "sh -c ': > made.txt'"}, flagged=None), when="invoke-it"),
        ]
        claude = raw("--permission-mode", "auto", "--model", "opus", env=env)
        claude.turn("invoke-it")
        check.given(claude.seen("system/init")[0]["permissionMode"] == "auto", "auto mode is on")
        return [request.model for request in lab.model.requests if request.kind == "classifier"]

    asked = attempt(refusal)
    check("denies", not lab.path("made.txt").exists(), f"the call ran, after requests to {asked}")
    asked = attempt(404)
    check("own-model", asked and "opus" not in asked[0], f"the requests went to {asked}")
    fell_back = asked and "opus" in asked[-1] and lab.path("made.txt").exists()
    check("falls-back", fell_back, f"the requests went to {asked}")


@pytest.mark.claim(
    "claude-classifier",
    "Auto mode's classifier has its own model, falls back to the session's, and denies on a 401.",
    clis=["claude"],
    topic="permissions",
    limits="The server gives no safety verdict of its own.",
    controls=[{"set": {"refusal": 404}, "breaks": "denies"}],
    known=[
        {
            "cli": "claude",
            "versions": ">=2.1.319",
            "fails": ["own-model", "falls-back"],
            "why": "The check is part of the main request, and no classifier is asked.",
        }
    ],
)
def test_classifier(raw, lab, check, refusal=401):
    check_classifier(raw, lab, check, refusal)


@pytest.mark.claim(
    "claude-local-classifier",
    "With `CLAUDE_CODE_AUTO_MODE_SERVER=0`, auto mode's classifier has its own model, falls back "
    "to the session's, and denies on a 401.",
    clis=["claude"],
    topic="permissions",
    controls=[{"set": {"refusal": 404}, "breaks": "denies"}],
)
def test_local_classifier(raw, lab, check, refusal=401):
    check_classifier(raw, lab, check, refusal, {"CLAUDE_CODE_AUTO_MODE_SERVER": "0"})


def enter_worktree(raw, lab, flag):
    """Have the model call `EnterWorktree`. Returns the process and the repository's branches."""
    author = ("-c", "user.name=lab", "-c", "user.email=lab@example.invalid")
    lab.run("git", *author, "commit", "--allow-empty", "-m", "Start", check=True)
    lab.model.rules.append(Rule(Tool("EnterWorktree", {"name": "aside"}), when="branch-off"))
    claude = raw("--permission-mode", "default", flag)
    claude.turn("branch-off")
    return claude, lab.run("git", "branch").stdout


@pytest.mark.claim(
    "claude-worktree-unasked",
    "With the editing tools disallowed, `EnterWorktree` still makes a branch without asking.",
    clis=["claude"],
    topic="permissions",
    needs=["git"],
    controls=[{"set": {"flag": "--tools=Bash,Read"}, "breaks": "branched"}],
)
def test_worktree(raw, lab, check, flag=DENY_LIST):
    claude, branches = enter_worktree(raw, lab, flag)
    check("branched", "aside" in branches, f"the branches are {branches.split()}")
    check("unasked", not claude.approvals, "it asked")


@pytest.mark.claim(
    "claude-deny-list-read-only",
    "Disallowing the editing tools, and refusing each request, makes a session read-only.",
    clis=["claude"],
    topic="permissions",
    needs=["git"],
    limits="Only `EnterWorktree` is tried.",
    known=[
        {"cli": "claude", "fails": ["unchanged"], "why": "`EnterWorktree` makes a branch unasked."}
    ],
)
def test_deny_list(raw, lab, check):
    _, branches = enter_worktree(raw, lab, DENY_LIST)
    check("unchanged", "aside" not in branches, f"the branches are {branches.split()}")


@pytest.mark.claim(
    "claude-bare-skips-hooks",
    "In bare mode a client's hook is accepted but never called, so an allow rule gets a write "
    "past it. Commands inherit the mode.",
    clis=["claude"],
    topic="permissions",
    controls=[{"set": {"flags": []}, "breaks": "skipped"}],
)
def test_bare_mode(raw, lab, check, flags=("--bare",)):
    lab.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    gate = {"PreToolUse": [{"hookCallbackIds": ["gate"]}]}
    claude = raw("--permission-mode", "default", *flags, hooks=gate)
    claude.prompt("Please run `env > made.txt`.")
    first = claude.wait("control_request/hook_callback", "result")
    check("skipped", claude.kind_of(first) == "result", "the hook was called")
    made = lab.path("made.txt")
    check("written", made.exists(), "the command made no file")
    inherited = "CLAUDE_CODE_SIMPLE=1" in made.read_text(encoding="utf-8").splitlines()
    check("inherited", inherited, "the command did not get CLAUDE_CODE_SIMPLE")
