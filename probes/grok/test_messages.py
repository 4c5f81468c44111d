import pytest

from clivet.model import Response, Rule
from clivet.model.replies import Hold, Mcp, Say


@pytest.mark.claim(
    "grok-interject-receipt",
    "The interjection notice confirms queueing only.",
    clis=["grok"],
    topic="sessions",
    controls=[{"set": {"cancel": False}, "breaks": "unread"}],
)
def test_interject_receipt(raw, check, cancel=True):
    grok = raw()
    grok.hold()
    grok.steer("plum-jam")
    grok.wait("_x.ai/session/interjection", contains="plum-jam")
    if cancel:
        grok.interrupt()
        grok.finish()
    else:
        grok.release()
    logged = any("plum-jam" in event.text for event in grok.log().events)
    check("unread", not logged and not grok.heard("plum-jam"), "it entered the conversation")


@pytest.mark.claim(
    "grok-idle-interject",
    "An interjection with no turn running goes into a later prompt, and the session stays usable.",
    clis=["grok"],
    topic="sessions",
    limits="The later prompt is one that Grok opens by itself, at once.",
    controls=[{"set": {"interject": False}, "breaks": "delivered"}],
)
def test_idle_interject(raw, check, interject=True):
    grok = raw()
    grok.turn("Hello.")
    if interject:
        grok.steer("plum-jam")
        grok.finish()
    grok.prompt("And now?")
    check("usable", grok.prompt_reply().get("stopReason") == "end_turn", "the next prompt failed")
    check("delivered", grok.heard("plum-jam"), "the model never got it")


@pytest.mark.claim(
    "grok-two-answers",
    "One prompt can hold two answers, separated by `response_completed`.",
    clis=["grok"],
    topic="sessions",
    controls=[{"set": {"interject": False}, "breaks": "two"}],
)
def test_two_answers(raw, lab, model, check, interject=True):
    model.rules += [Rule(Say("Two."), when="plum-jam"), Rule(Hold("reply"), when="ponder-it")]
    grok = raw()
    grok.prompt("ponder-it")
    lab.gate("reply").reach()
    if interject:
        grok.steer("plum-jam")
    grok.release("reply")
    answer = ["agent_message_chunk", "response_completed"]
    kinds = [grok.kind_of(message) for message in grok.seen(*answer, "turn_completed")]
    check("two", kinds == [*answer, *answer, "turn_completed"], f"got {kinds}")


@pytest.mark.claim(
    "grok-tool-updates",
    "Tool events give a name and arguments; later updates merge by call id, and MCP calls unwrap "
    "to the real name.",
    clis=["grok"],
    topic="sessions",
    controls=[{"set": {"tool": "other"}, "breaks": "unwrapped"}],
)
def test_tool_updates(raw, lab, model, check, tool="act"):
    lab.add_mcp("lab", lab.mcp_stub("lab", [{"name": "act"}, {"name": "other"}]))
    model.rules.append(Rule(Mcp("lab", tool, {"fruit": "plum"}), when="invoke-it"))
    grok = raw()
    grok.wait("_x.ai/mcp_initialized")
    grok.turn("invoke-it")
    call, *updates = (m["params"]["update"] for m in grok.seen("tool_call", "tool_call_update"))
    named = call["title"] == "use_tool" and call["rawInput"]["tool_input"] == {"fruit": "plum"}
    check("named", named, f"got {call['title']} {call['rawInput']}")
    merged = {k: v for u in updates if u["toolCallId"] == call["toolCallId"] for k, v in u.items()}
    check("merged", merged.get("status") == "completed", f"the status is {merged.get('status')}")
    check("unwrapped", merged.get("title") == "lab__act", f"the title is {merged.get('title')}")


@pytest.mark.claim(
    "grok-resumes-both-ways",
    "With no terminal and in a process group of its own, a session resumes in print mode and "
    "over ACP without hanging.",
    clis=["grok"],
    topic="sessions",
    limits="As a background job of a terminal it is not tried; dispatch never starts it so.",
    controls=[{"set": {"resume": False}, "breaks": "print"}],
)
def test_resumes_both_ways(raw, lab, check, resume=True):
    first = raw()
    first.turn("plum-jam")
    first.log()
    first.close()
    flags = ["--resume", first.session] if resume else []
    lab.run(lab.executable("grok"), *flags, "-p", "pear-tart", start_new_session=True, check=True)
    check("print", first.heard("plum-jam") and first.heard("pear-tart"), "it forgot the session")
    second = raw(resume=first.session)
    second.turn("And now?")
    check("acp", second.heard("pear-tart"), "it forgot the print-mode turn")


@pytest.mark.claim(
    "grok-cuts-interjection",
    "An interjection of 200 KB reaches the model cut short.",
    clis=["grok"],
    topic="sessions",
    controls=[{"set": {"size": 16_000}, "breaks": "cut"}],
)
def test_cuts_interjection(raw, check, size=200_000):
    grok = raw()
    grok.hold()
    grok.steer(f"plum-jam {'x' * size}")
    grok.release()
    check.given(grok.heard("plum-jam"), "the model got its beginning")
    check("cut", not grok.heard("x" * size), "the model got all of it")


@pytest.mark.claim(
    "grok-retry-keeps-text",
    "When a response breaks off and is tried again, nothing withdraws its text, and the log joins "
    "it to the next try. The model's context has only that try.",
    clis=["grok"],
    topic="sessions",
    controls=[{"set": {"cut": False}, "breaks": "streamed"}],
)
def test_retry_keeps_text(raw, model, check, cut=True):
    broken = Response([Say("plum-jam")], cut="after")

    def mains():
        return [request for request in model.requests if request.kind == "main"]

    model.rules.append(Rule(broken, applies=lambda _: cut and len(mains()) == 1))
    model.rules.append(Rule(Say("pear-tart"), when="invoke-it"))
    grok = raw()
    grok.turn("invoke-it")
    chunks = [m["params"]["update"]["content"]["text"] for m in grok.seen("agent_message_chunk")]
    check("streamed", "".join(chunks) == "plum-jampear-tart", f"the chunks are {chunks}")
    logged = [event.text for event in grok.log().events if event.kind == "assistant"]
    check("joined", logged == ["plum-jampear-tart"], f"the log has {logged}")
    grok.turn("And now?")
    check("dropped", grok.heard("pear-tart") and not grok.heard("plum-jam"), "the model got both")
