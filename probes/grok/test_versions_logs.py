"""What Grok keeps in its session files, where that differs between versions."""

import pytest

from clivet.model import Rule, Say
from clivet_runtime import sessions


def history(lab, grok):
    """The model's context, which Grok keeps beside its log."""
    log = sessions.find("grok", grok.session, lab.env).path
    return log.with_name("chat_history.jsonl").read_text(encoding="utf-8")


@pytest.mark.claim(
    "grok-cancel-writes-result",
    "A cancelled tool call has its result in the history before any further prompt.",
    clis=["grok"],
    topic="logs",
    controls=[{"set": {"cancel": False}, "breaks": "written"}],
    known=[
        {
            "cli": "grok",
            "versions": "<=1.0.5",
            "fails": ["written"],
            "why": "The result is written with the next prompt.",
        }
    ],
)
def test_cancel_writes_result(lab, raw, check, deadline, cancel=True):
    grok = raw()
    grok.hold()
    deadline.until(lambda: '"tool_calls"' in history(lab, grok), "the call in the history")
    if cancel:
        grok.interrupt()
        grok.finish()
        grok.log()
    check("written", '"tool_result"' in history(lab, grok), "wanted a tool_result record")


@pytest.mark.claim(
    "grok-interjection-flagged",
    "The log flags a mid-turn message as an interjection and keeps its text as it was sent.",
    clis=["grok"],
    topic="logs",
    controls=[{"set": {"during": False}, "breaks": "flagged"}],
    known=[
        {
            "cli": "grok",
            "versions": "<=1.0.5",
            "fails": ["flagged"],
            "why": "The log holds only the text with Grok's own wrapping.",
        }
    ],
)
def test_interjection_flagged(raw, check, during=True):
    grok = raw()
    grok.hold()
    if during:
        grok.steer("the-steer")
    grok.release()
    if not during:
        grok.turn("the-steer")
    events = grok.log(turns=1 if during else 2).events
    logged = [
        e.raw["params"]["update"] for e in events if e.kind == "user" and "the-steer" in e.text
    ]
    check.given(len(logged) == 1, "the message is in the log once")
    flag = logged[0].get("_meta", {}).get("interjection")
    text = logged[0]["content"].get("_meta", {}).get("displayText")
    check("flagged", flag and text == "the-steer", f"interjection is {flag}, displayText is {text}")


@pytest.mark.claim(
    "grok-drops-old-results",
    "After 25 turns, the first turn's tool result is gone from the history.",
    clis=["grok"],
    topic="logs",
    controls=[{"set": {"turns": 2}, "breaks": "gone"}],
    known=[{"cli": "grok", "versions": "<=1.0.5", "fails": ["gone"], "why": "It stays intact."}],
)
def test_drops_old_results(lab, raw, check, turns=25):
    lab.model.rules.append(Rule(Say("Read."), when="the-old-result"))
    lab.write("old.txt", "the-old-result")
    grok = raw()
    grok.run("cat old.txt")
    check.given("the-old-result" in history(lab, grok), "the result was in the history at first")
    for _ in range(turns - 1):
        grok.turn("Go on.")
    check("gone", "the-old-result" not in history(lab, grok), "wanted the result replaced")
