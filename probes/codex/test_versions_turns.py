"""How Codex takes input and stops, where that differs between versions."""

import contextlib

import pytest

from clivet.errors import CliError
from clivet.model import Hold, Rule, Say

# Where Codex gives up an open response, it does so in about 50 ms.
PATIENCE_SECS = 10


@pytest.mark.claim(
    "codex-steer-cuts-response",
    "A steer during a model response abandons that response and asks again.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"during": False}, "breaks": "abandoned"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.162.0",
            "fails": ["abandoned"],
            "why": "The steer waits until the response has ended.",
        }
    ],
)
def test_steer_cuts_response(lab, raw, check, deadline, during=True):
    held = Hold("response", then=Say("the-first-reply"), streaming=True)
    lab.model.rules += [Rule(Say("Noted."), when="the-steer"), Rule(held)]
    codex = raw()
    codex.prompt("Hello.")
    lab.gate("response").reach(deadline.left())
    if during:
        codex.steer("the-steer")
        with contextlib.suppress(CliError):
            lab.model.wait_for(lambda request: "the-steer" in request.text, PATIENCE_SECS)
    codex.release("response")
    replies = [event.text for event in codex.log().events if event.kind == "assistant"]
    check(
        "abandoned", replies == ["Noted."], f"wanted only the second reply; the log has {replies}"
    )


@pytest.mark.claim(
    "codex-start-joins-turn",
    "`turn/start` during a turn returns the id of that turn.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"during": False}, "breaks": "same-id"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.148.0",
            "fails": ["same-id"],
            "why": "It returns a new id.",
        }
    ],
)
def test_start_joins_turn(raw, check, during=True):
    codex = raw()
    codex.hold()
    running = codex.turn_id
    if not during:
        codex.release()
    codex.prompt("One more thing.")
    check("same-id", codex.turn_id == running, "wanted the running turn's id")


@pytest.mark.claim(
    "codex-queue-starts-turn",
    "`thread/queue/add` on an idle thread starts a turn with the queued text.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"method": "thread/read"}, "breaks": "started"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.148.0",
            "fails": ["started"],
            "why": "These versions have no such method.",
        }
    ],
)
def test_queue_starts_turn(raw, check, method="thread/queue/add"):
    codex = raw()
    codex.turn("Hello.")
    _, reply = codex.submit(method, "the-queued-text")
    queued = "queuedSubmission" in reply
    if queued:
        codex.finish()
    prompts = [event.text for event in codex.log(1 + queued).events if event.kind == "user"]
    check("started", "the-queued-text" in prompts, f"wanted the queued text; the log has {prompts}")
