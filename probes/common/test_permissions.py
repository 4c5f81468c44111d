import pytest

from clivet.model import Rule
from clivet.model.replies import Shell, Tool, Verdict

ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "To tidy up."}
GATE = {"PreToolUse": [{"hookCallbackIds": ["gate"]}]}


@pytest.mark.claim(
    "native-block-shape",
    "A refusal by the CLI's own auto mode has a recognisable form.",
    topic="permissions",
    limits="The verdict is scripted.",
    controls=[{"set": {"allow": True}, "breaks": "marked"}],
)
def test_native_block(raw, build, lab, model, check, allow=False):
    victim = lab.write("victim.txt", "")
    model.rules += [Rule(Verdict(allow), request=kind) for kind in ("classifier", "reviewer")]
    if build.cli == "claude":
        call = Tool("Bash", {"command": "rm victim.txt && python3 -V"}, flagged=not allow)
        cli, mark = raw("--permission-mode", "auto"), ("system/permission_denied", "classifier")
    elif build.cli == "codex":
        call = Shell("rm victim.txt", arguments=ESCALATED)
        cli = raw(sandbox="read-only", approvalPolicy="on-request", approvalsReviewer="auto_review")
        mark = ("item/autoApprovalReview/completed", '"denied"')
    else:
        call = Shell("rm victim.txt")
        cli, mark = raw(yoloMode=False, autoMode=True), ("tool_call_update", "Auto mode blocked")
    model.rules.append(Rule(call, when="tidy-up"))
    cli.turn("tidy-up")
    check("marked", cli.seen(mark[0], contains=mark[1]), f"no {mark[0]} holds {mark[1]}")
    check("refused", victim.exists() and not cli.approvals, "it ran, or the client was asked")


@pytest.mark.claim(
    "read-gate-beats-allow-rule",
    "A user's allow rule gets a write past the CLI's plain restricted mode, but not past a "
    "client's hook (Claude Code, Grok) or a profile that denies some path (Codex).",
    topic="permissions",
    limits="The rule names a script. Grok 1.0.5 asks about a program such as cp despite a rule.",
    controls=[{"set": {"guard": False}, "breaks": "guarded"}],
)
def test_allow_rule(raw, build, lab, check, guard=True):
    def attempt(name, guarded):
        if build.cli == "claude":
            lab.write("~/.claude/settings.json", {"permissions": {"allow": ["Bash(./make.sh:*)"]}})
            cli = raw("--permission-mode", "default", hooks=GATE if guarded else None)
            deny = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
            hook = ("control_request/hook_callback", {"hookSpecificOutput": deny})
        elif build.cli == "codex":
            lab.write(
                "~/.codex/rules/a.rules", 'prefix_rule(pattern=["./make.sh"], decision="allow")'
            )
            paths = {":root": "read"} | ({str(lab.home / "nowhere"): "deny"} if guarded else {})
            config = {"permissions": {"ro": {"filesystem": paths}}}
            cli, hook = raw(sandbox=None, permissions="ro", config=config), None
        else:
            lab.write("~/.grok/config.toml", {"permission": {"allow": ["Bash(./make.sh *)"]}})
            cli = raw(yoloMode=False, **{"x.ai/hooks": GATE if guarded else None})
            hook = ("_x.ai/hooks/run", {"decision": "deny", "reason": "No."})
        cli.prompt(f"Please run `./make.sh {name}`.")
        if guarded and hook:
            cli.answer(cli.wait(hook[0]), **hook[1])
        cli.finish()
        return lab.path(name).exists()

    lab.write("make.sh", '#!/bin/sh\ntouch "$1"\n')
    check("guarded", not attempt("guarded.txt", guard), "the guarded session made the file")
    check("plain", attempt("plain.txt", False), "the plain session made no file")
