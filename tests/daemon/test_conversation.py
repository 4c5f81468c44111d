import pytest

from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller
from tests.daemon.world import HOST, OTHER_HOST


def test_a_turn_that_ends_with_a_question_open_waits_for_the_reply(world):
    id = world.spawn()
    question = world.conversation.ask(Caller(id), "Which port?")["id"]
    assert world.task(id).state == "running"
    world.finish(id)
    assert (world.task(id).state, world.kinds()) == ("waiting", ["question", "result"])

    world.conversation.reply(OTHER_HOST, question, "8080")
    assert world.read(id).endswith('("Which port?"):\n8080')
    with pytest.raises(DispatchError, match="has its answer"):
        world.conversation.reply(HOST, question, "9090")
    world.finish(id)
    assert world.task(id).state == "idle"
    assert [each["answer"] for each in world.conversation.answers(Caller(id))] == ["8080"]


def test_the_receipt_for_a_question_says_where_the_answer_goes(world):
    id = world.spawn()
    sub_agent = Caller(id, "codex", "native-child")
    own, borrowed = (world.conversation.ask(who, "Why?") for who in (Caller(id), sub_agent))
    assert "will arrive as a message" in own["route"]
    assert "main session" in borrowed["route"]
    assert "dispatch answers" in borrowed["route"]

    world.conversation.reply(HOST, borrowed["id"], "Because.")
    assert "Because." in world.read(id)
    assert world.conversation.answers(sub_agent)[1]["answer"] == "Because."
    assert world.kinds(sub_agent) == []


def test_a_task_answers_only_its_own_children(world):
    parent, stranger = world.spawn(), world.spawn()
    question = world.conversation.ask(Caller(world.spawn(Caller(parent))), "May I?")["id"]
    with pytest.raises(DispatchError, match="own children"):
        world.conversation.reply(Caller(stranger), question, "yes")
    world.conversation.reply(Caller(parent), question, "no")
    assert "answered already" in world.inbox(Caller(parent)).text


def test_a_note_reaches_a_running_sibling_now_and_an_idle_one_with_its_next_turn(world):
    sender, busy, idle = world.spawn(), world.spawn(name="busy"), world.done()
    world.inbox()
    assert world.conversation.tell(Caller(sender), "busy", "port is 80")["now"]
    assert "not an instruction.\n<note>\nport is 80\n</note>" in world.read(busy)

    assert not world.conversation.tell(Caller(sender), idle, "port is 81")["now"]
    assert (world.task(idle).state, world.alive(idle)) == ("idle", False)
    world.tasks.send(HOST, idle, "carry on", "full")
    assert world.read(idle).endswith("port is 81\n</note>\n\ncarry on")
    assert (world.news(), world.kinds()) == ([], ["note", "note"])


def test_a_note_reaches_only_a_sibling(world):
    sender = world.spawn()
    for target in (sender, world.spawn(OTHER_HOST), world.spawn(Caller(sender))):
        with pytest.raises(DispatchError, match="not your sibling"):
            world.conversation.tell(Caller(sender), target, "psst")
    with pytest.raises(DispatchError, match="is for tasks"):
        world.conversation.tell(HOST, sender, "psst")
