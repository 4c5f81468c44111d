import pytest

NO_CLIENT_ID = {
    "cli": "codex",
    "versions": "<0.136.0",
    "why": "The field is accepted and dropped.",
}


def client_ids(codex):
    """The text of each user message in `thread/read`, by its client id."""
    messages = [item for item in codex.items() if item["type"] == "userMessage"]
    return {item.get("clientId"): item["content"][0]["text"] for item in messages}


@pytest.mark.claim(
    "codex-steer-receipt",
    "A steered message can be saved at the turn's end unread; only a later response proves it "
    "was read.",
    clis=["codex"],
    topic="sessions",
    limits="The turn is ended by an interrupt, while a hook holds up a second message. For a turn "
    "that completes, the gap is too short to hold open.",
    controls=[{"set": {"interrupt": False}, "breaks": "unread"}],
)
def test_steer_receipt(raw, lab, check, interrupt=True):
    gate = lab.gate("hook")
    hook = {"type": "command", "command": f"! grep -q pear-tart || {gate.command} > /dev/null"}
    lab.write("~/.codex/hooks.json", {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}})
    lab.trust_hooks()
    codex = raw()
    codex.hold()
    message = codex.steer("plum-jam")
    codex.steer("pear-tart")
    lab.gate("work").release()
    gate.reach()
    if interrupt:
        codex.interrupt()
    else:
        gate.release()
    codex.finish()
    check("unread", not codex.heard("plum-jam"), "the model got the message")
    check("saved", message in client_ids(codex), "the thread does not hold the message")


@pytest.mark.claim(
    "codex-late-steer",
    "A steer after the turn has ended is refused.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"late": False}, "breaks": "refused"}],
)
def test_late_steer(raw, check, late=True):
    codex = raw()
    codex.hold()
    if late:
        codex.release()
    _, reply = codex.submit("turn/steer", "One more thing.", expectedTurnId=codex.turn_id)
    check("refused", reply.error, "the steer was accepted")


@pytest.mark.claim(
    "codex-one-writer",
    "A second writer on a live thread is refused.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"alive": False}, "breaks": "refused"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.147.0",
            "fails": ["refused"],
            "why": "There is no writer lock yet.",
        }
    ],
)
def test_one_writer(raw, check, alive=True):
    first = raw()
    first.turn("Hello.")
    if not alive:
        first.close()
    error = raw.start().open(first.session).error
    check("refused", error and "writer" in error.reason, str(error or "it resumed the thread"))


@pytest.mark.claim(
    "codex-client-id",
    "`clientUserMessageId` reads back as `clientId` for started, steered and queued messages, "
    "with the text unchanged.",
    clis=["codex"],
    topic="sessions",
    limits="The queue is left out on versions that have none.",
    controls=[{"set": {"params": {"clientUserMessageId": None}}, "breaks": "started"}],
    known=[NO_CLIENT_ID | {"fails": ["started", "steered"]}],
)
def test_client_id(raw, lab, check, params=None):
    text = " \tplum\r\n李 \n\n"
    prompt = f"Please run `{lab.gate('work').command}`.{text}"
    codex = raw()
    started = codex.prompt(prompt, **params or {})
    lab.gate("work").reach()
    steered = codex.steer(text)
    queued, reply = codex.submit("thread/queue/add", text)
    codex.release()
    if not reply.error:
        codex.finish()
    found = client_ids(codex)
    check("started", found.get(started) == prompt, f"it reads back as {found.get(started)!r}")
    check("steered", found.get(steered) == text, f"it reads back as {found.get(steered)!r}")
    if not (reply.error and "unknown variant" in reply.error.reason):
        check("queued", found.get(queued) == text, f"it reads back as {found.get(queued)!r}")


@pytest.mark.claim(
    "codex-client-id-late",
    "A steered message is missing from the list just after acceptance and present after the turn.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"look_early": False}, "breaks": "missing"}],
    known=[NO_CLIENT_ID | {"fails": ["present"]}],
)
def test_client_id_late(raw, check, look_early=True):
    codex = raw()
    codex.hold()
    message = codex.steer("plum-jam")
    early = client_ids(codex)
    codex.release()
    late = client_ids(codex)
    check("missing", message not in (early if look_early else late), "it was already listed")
    check("present", message in late, "it was never listed")


@pytest.mark.claim(
    "codex-client-id-reload",
    "The ids survive a new process, before and after `thread/resume`.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"params": {"clientUserMessageId": None}}, "breaks": "before"}],
    known=[NO_CLIENT_ID | {"fails": ["before", "after"]}],
)
def test_client_id_reload(raw, check, params=None):
    first = raw()
    message = first.prompt("Hello.", **params or {})
    first.finish()
    first.close()
    second = raw.start()
    second.session = first.session
    check("before", message in client_ids(second), "the id is gone")
    check.given(not second.open(first.session).error, "the thread resumed")
    check("after", message in client_ids(second), "the id is gone")


@pytest.mark.claim(
    "codex-client-id-since",
    "A user message's item has the field `clientId`, with the id that the client gave it.",
    clis=["codex"],
    topic="sessions",
    limits="A cell shows whether its own version has it; `clivet bisect` finds the boundary.",
    controls=[{"set": {"params": {"clientUserMessageId": None}}, "breaks": "exists"}],
    known=[NO_CLIENT_ID | {"fails": ["exists"]}],
)
def test_client_id_since(raw, check, params=None):
    codex = raw()
    message = codex.prompt("Hello.", **params or {})
    item = codex.wait("item/completed/userMessage")["params"]["item"]
    check("exists", item.get("clientId") == message, f"the item has the fields {list(item)}")
