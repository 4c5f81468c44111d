"""How Claude Code treats incomplete permission decisions, where that differs between versions."""

import pytest

from clivet.errors import NotRun
from clivet.model import Rule, Tool

# Auto mode lets a plain `touch` through without any verdict.
NEEDS_A_VERDICT = {"command": "sh -c 'echo > ran.txt'"}


@pytest.mark.claim(
    "claude-allow-needs-no-input",
    "An approval that gives no `updatedInput` runs the call as the model made it.",
    clis=["claude"],
    topic="approvals",
    controls=[{"set": {"behavior": "deny"}, "breaks": "ran"}],
    known=[
        {
            "cli": "claude",
            "versions": "<=2.1.150",
            "fails": ["ran"],
            "why": "These versions refuse such an answer.",
        }
    ],
)
def test_allow_needs_no_input(lab, raw, check, behavior="allow"):
    claude = raw("--permission-mode", "default")
    claude.prompt("Please run `touch ran.txt`.")
    claude.answer(claude.wait(*claude.approval_kinds), behavior=behavior, message="Decided.")
    claude.finish()
    check("ran", lab.path("ran.txt").exists(), "wanted the command to create ran.txt")


def auto_turn(lab, raw, check, flagged):
    """One shell call in auto mode. With `flagged` None, the server gives no verdict on it."""
    lab.model.rules.append(Rule(Tool("Bash", NEEDS_A_VERDICT, flagged=flagged), when="Begin"))
    claude = raw("--permission-mode", "auto")
    result = claude.turn("Begin.")
    check.given(claude.seen("system/init")[0]["permissionMode"] == "auto", "auto mode is on")
    return result


@pytest.mark.claim(
    "claude-no-verdict-refuses",
    "In auto mode, a call on which the server gives no safety verdict is refused.",
    clis=["claude"],
    topic="permissions",
    controls=[{"set": {"flagged": False}, "breaks": "refused"}],
    known=[
        {
            "cli": "claude",
            "versions": "<2.1.319",
            "fails": ["refused"],
            "why": "These versions ask the local classifier, and run the call if it agrees.",
        }
    ],
)
def test_no_verdict_refuses(lab, raw, check, flagged=None):
    auto_turn(lab, raw, check, flagged)
    check("refused", not lab.path("ran.txt").exists(), "wanted no ran.txt")


@pytest.mark.claim(
    "claude-no-verdict-is-error",
    "A turn in which a call was refused for lack of a safety verdict ends with `is_error`.",
    clis=["claude"],
    topic="permissions",
    controls=[{"set": {"flagged": True}, "breaks": "is-error"}],
    known=[
        {
            "cli": "claude",
            "versions": "<2.1.337",
            "fails": ["is-error"],
            "why": "These versions report such a turn as a success.",
        }
    ],
)
def test_no_verdict_is_error(lab, raw, check, flagged=None):
    result = auto_turn(lab, raw, check, flagged)
    if lab.path("ran.txt").exists():
        raise NotRun("this version refuses no call for lack of a verdict")
    check("is-error", result["is_error"], f"wanted is_error true; it is {result['is_error']}")
