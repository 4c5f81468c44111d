import pytest

from clivet.model import Rule
from clivet.model.replies import Fail, Hold, Shell


@pytest.mark.claim(
    "claude-echo-receipt",
    "The replayed user message confirms input, and one echo may hold several messages.",
    clis=["claude"],
    topic="sessions",
    controls=[{"set": {"flags": []}, "breaks": "echoed"}],
)
def test_echo(raw, lab, model, check, flags=("--replay-user-messages",)):
    model.rules.append(Rule(Hold("reply"), when="ponder-it"))
    claude = raw(*flags)
    sent = [claude.prompt("ponder-it")]
    lab.gate("reply").reach()
    sent += [claude.steer("plum-jam"), claude.steer("pear-tart")]
    claude.release("reply")
    claude.finish()
    echoes = {m["uuid"]: str(m["message"]) for m in claude.seen("user") if m.get("isReplay")}
    check("echoed", {sent[0], sent[2]} <= echoes.keys(), f"{len(echoes)} echoes")
    merged = [echo for echo in echoes.values() if "plum-jam" in echo and "pear-tart" in echo]
    check("merged", merged, "no echo held both messages")


@pytest.mark.claim(
    "claude-interrupt-keeps-queue",
    "After an interrupt, a waiting message starts a new turn unless `cancel_queued` is set.",
    clis=["claude"],
    topic="sessions",
    controls=[{"set": {"cancel_queued": True}, "breaks": "runs"}],
)
def test_interrupt_keeps_queue(raw, check, cancel_queued=False):
    claude = raw()
    claude.hold()
    message = claude.steer("plum-jam")
    claude.wait("command_lifecycle", contains=message)
    claude.call("interrupt", cancel_queued=cancel_queued)
    claude.finish()
    state = claude.wait("command_lifecycle", contains=message)["state"]
    if state == "started":
        claude.finish()
    check("runs", claude.heard("plum-jam"), f"the message was {state}")


@pytest.mark.claim(
    "claude-api-error",
    "A turn that ends in an API error has the subtype `success`; only `is_error` tells.",
    clis=["claude"],
    topic="sessions",
    controls=[{"set": {"prompt": "Hello."}, "breaks": "flagged"}],
)
def test_api_error(raw, model, check, prompt="doom-it"):
    model.rules.append(Rule(Fail(401), when="doom-it"))
    result = raw().turn(prompt)
    check("flagged", result["is_error"], "is_error was false")
    check("success", result["subtype"] == "success", f"the subtype was {result['subtype']}")


@pytest.mark.claim(
    "claude-empty-result",
    "A resume after unfinished background work gives an empty success before it answers.",
    clis=["claude"],
    topic="sessions",
    controls=[{"set": {"prompt": "Hello."}, "breaks": "empty"}],
)
def test_empty_result(raw, lab, model, check, prompt="start-it"):
    model.rules.append(Rule(Shell(lab.gate("work").command, background=True), when="start-it"))
    first = raw()
    first.turn(prompt)
    first.log()
    first.close(grace=0)
    result = raw(resume=first.session).turn("And now?")
    empty = not result["is_error"] and not result["result"]
    check("empty", empty, f"the first result was {result['result']!r}")
