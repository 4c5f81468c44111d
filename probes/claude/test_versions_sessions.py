"""How Claude Code starts, steers and resumes a session, where that differs between versions."""

import json

import pytest

from clivet.model import Hold, Rule, Say
from clivet_runtime import sessions


@pytest.mark.claim(
    "claude-default-mode",
    "A stream-json session that is given no permission mode starts in `default`, not `auto`.",
    clis=["claude"],
    topic="permissions",
    controls=[{"set": {"flags": ["--permission-mode", "acceptEdits"]}, "breaks": "default"}],
    known=[
        {
            "cli": "claude",
            "versions": "2.1.296..2.1.301",
            "fails": ["default"],
            "why": "These versions start in `auto`.",
        }
    ],
)
def test_default_mode(raw, check, flags=("--no-permission-mode",)):
    claude = raw(*flags)
    claude.turn("Hello.")
    mode = claude.log().events[0].raw.get("permissionMode")
    check.given(mode, "the prompt's record names a permission mode")
    check("default", mode == "default", f"wanted the mode default; the log has {mode}")


@pytest.mark.claim(
    "claude-resume-keeps-prompt",
    "A resume ignores a new `--append-system-prompt` and keeps the first one.",
    clis=["claude"],
    topic="sessions",
    controls=[{"set": {"resume": False}, "breaks": "kept"}],
    known=[
        {
            "cli": "claude",
            "versions": "<2.1.268",
            "fails": ["kept"],
            "why": "These versions apply the new prompt.",
        }
    ],
)
def test_resume_keeps_prompt(raw, check, resume=True):
    first = raw("--append-system-prompt", "the-first-rule")
    first.turn("Hello.")
    check.given(first.heard("the-first-rule"), "the first prompt reached the model")
    first.log()
    first.close()
    second = raw(
        "--append-system-prompt", "the-second-rule", resume=first.session if resume else None
    )
    second.turn("Hello again.")
    check.given(second.heard("Hello again."), "the second turn reached the model")
    heard = [rule for rule in ("the-first-rule", "the-second-rule") if second.heard(rule)]
    check(
        "kept", heard == ["the-first-rule"], f"wanted the first rule alone; the model got {heard}"
    )


@pytest.mark.claim(
    "claude-steer-as-user",
    "A message sent during a tool call reaches the model as text with the role `user`.",
    clis=["claude"],
    topic="sessions",
    controls=[{"set": {"steer": False}, "breaks": "as-user"}],
    known=[
        {
            "cli": "claude",
            "versions": "<=2.1.328",
            "fails": ["as-user"],
            "why": "It comes with the role `system` or, in early versions, inside the tool result.",
        }
    ],
)
def test_steer_as_user(raw, model, check, steer=True):
    claude = raw()
    claude.hold()
    if steer:
        claude.steer("the-steer")
    claude.release()
    request = model.wait_for(lambda request: any(e.role == "tool_result" for e in request.news))
    places = [
        f"{message['role']} {block['type']}"
        for message in request.body["messages"]
        for block in _blocks(message["content"])
        if "the-steer" in json.dumps(block)
    ]
    check("as-user", places == ["user text"], f"wanted the steer as user text; it is in {places}")


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


@pytest.mark.claim(
    "claude-logged-at-result",
    "The turn's last reply is on disk by the time `result` arrives.",
    clis=["claude"],
    topic="logs",
    controls=[{"set": {"finish": False}, "breaks": "on-disk"}],
    known=[
        {
            "cli": "claude",
            "versions": "<=2.1.270",
            "fails": ["on-disk"],
            "why": "These versions write the reply just after `result`.",
        }
    ],
)
def test_logged_at_result(lab, raw, check, deadline, finish=True):
    lab.model.rules.append(Rule(Hold("reply", then=Say("the-reply"))))
    claude = raw()
    claude.prompt("Hello.")
    lab.gate("reply").reach(deadline.left())
    if finish:
        claude.release("reply")
    session = sessions.find("claude", claude.session, lab.env)
    logged = session and b"the-reply" in session.path.read_bytes()
    check("on-disk", logged, "wanted the reply in the log at once")
