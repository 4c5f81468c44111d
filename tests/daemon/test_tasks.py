import itertools

import pytest

from clivet_runtime.clis import signals
from clivet_runtime.daemon.cleanup import DAY_SECS
from clivet_runtime.daemon.tasks import Order
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller
from tests.daemon.world import HOST, OTHER_HOST, PERSON, World


def test_a_message_stays_until_the_model_has_read_it(world):
    id = world.spawn()
    world.tasks.send(HOST, id, "steer", None)
    assert world.turns[id].next_message().text == "steer"
    world.tasks.cancel(HOST, id)
    assert "steer" in world.inbox().text

    world.tasks.send(HOST, id, "go on", None)
    assert world.read(id) == "steer\n\ngo on"
    assert world.store.inputs(id) == []


def test_a_result_names_input_that_was_not_read(world):
    id = world.spawn()
    world.tasks.send(HOST, id, "too late", None)
    world.turns[id].next_message()
    world.finish(id)
    assert world.task(id).working
    world.turns[id].accepted()
    assert world.inbox().items[0]["data"]["unread"] == ["too late"]
    assert not world.task(id).working


def test_input_that_comes_as_the_turn_ends_keeps_the_process(world):
    id = world.spawn()
    world.tasks.send(HOST, id, "one more", None)
    world.finish(id)
    assert world.task(id).working
    assert world.read(id) == "one more"
    assert (world.task(id).state, world.task(id).turn) == ("running", 2)


def test_a_turn_the_agent_opens_by_itself_counts_like_any_other(world):
    id = world.spawn()
    world.signal(id, signals.Background(("build",)), signals.TurnEnded("completed", "a", "m", None))
    assert (world.task(id).state, bool(world.task(id).working)) == ("idle", True)
    world.signal(id, signals.TurnStarted())
    assert world.task(id).state == "running"
    world.finish(id, "b")
    assert [item["data"]["text"] for item in world.inbox().items] == ["a", "b"]


def test_signals_after_a_cancel_change_no_state_but_a_finished_result_is_kept(world):
    id = world.spawn()
    world.tasks.cancel(HOST, id)
    world.signal(id, signals.ApprovalAsked("n", "shell", "ls"))
    world.finish(id, "just in time")
    world.signal(id, signals.TurnStarted())
    world.finish(id, "", "aborted")
    assert world.task(id).state == "cancelled"
    assert world.kinds() == ["cancelled", "result"]


@pytest.mark.parametrize("status", ["failed", "aborted"])
def test_a_turn_that_did_not_complete_is_a_failure(world, status):
    id = world.spawn()
    world.finish(id, "partial", status)
    assert world.task(id).state == "failed"
    assert "failed in turn 1" in world.inbox().text


def test_cancel_stops_descendants_and_resuming_the_parent_leaves_them_stopped(world):
    parent = world.spawn()
    child = world.spawn(Caller(parent))
    world.tasks.cancel(HOST, parent)
    assert [world.task(id).state for id in (parent, child)] == ["cancelled", "cancelled"]
    with pytest.raises(DispatchError, match="is cancelled"):
        world.spawn(Caller(parent))
    world.tasks.send(HOST, parent, "again", None)
    assert [world.task(id).state for id in (parent, child)] == ["queued", "cancelled"]


def test_only_someone_elses_cancellation_is_news(world):
    mine, theirs = world.spawn(), world.spawn()
    world.tasks.cancel(HOST, mine)
    assert world.news() == []
    world.tasks.cancel(PERSON, theirs)
    assert world.news() == ["cancelled"]
    assert world.kinds() == ["cancelled", "cancelled"]


def test_a_time_limit_interrupts_running_children_only(world):
    parent = world.spawn(timeout=5)
    busy, done = world.spawn(Caller(parent)), world.done(Caller(parent))
    world.tasks.time_out(parent)
    states = [world.task(id).state for id in (parent, busy, done)]
    assert states == ["interrupted", "interrupted", "idle"]


def test_tasks_nest_two_levels_and_never_above_their_parent(world):
    top = world.spawn(tier="work")
    with pytest.raises(DispatchError, match="exceeds"):
        world.spawn(Caller(top), "full")
    child = world.spawn(Caller(top, "codex", "sub-agent"), "read")
    with pytest.raises(DispatchError, match="2 levels"):
        world.spawn(Caller(child), "read")


def test_a_task_acts_only_on_its_descendants(world):
    parent, other = world.spawn(tier="full"), world.done(tier="full")
    child = world.spawn(Caller(parent), "read")
    for target in (parent, other, child):
        for act in (world.tasks.cancel, world.tasks.detach, world.tasks.controlled):
            with pytest.raises(DispatchError, match="own descendants"):
                act(Caller(child), target)
        with pytest.raises(DispatchError, match="own descendants"):
            world.tasks.send(Caller(child), target, "obey", None)
    world.tasks.send(Caller(parent), child, "fine", None)


def test_tier_rules(world):
    parent = world.spawn(tier="work")
    child = world.done(Caller(parent), "work")
    with pytest.raises(DispatchError, match="while it works"):
        world.tasks.send(HOST, parent, "x", "full")
    world.tasks.send(HOST, parent, "same tier", "work")
    assert world.read(parent) == "same tier"
    world.finish(parent)

    with pytest.raises(DispatchError, match="exceeds"):
        world.tasks.send(HOST, child, "x", "full")
    with pytest.raises(DispatchError, match="cannot drop"):
        world.tasks.send(HOST, parent, "x", "read")
    world.tasks.detach(HOST, child)
    world.tasks.send(HOST, parent, "x", "read")
    assert world.task(parent).tier == "read"

    world.tasks.cancel(HOST, parent)
    with pytest.raises(DispatchError, match="unread input"):
        world.tasks.send(HOST, parent, "x", "full")
    assert [each.start for each in world.store.inputs(parent)] == ["x"]


def test_the_concurrency_limit_counts_top_level_tasks_of_all_callers():
    world = World(concurrency=2)
    first = world.spawn(HOST)
    world.spawn(Caller(first))
    world.spawn(OTHER_HOST)
    with pytest.raises(DispatchError, match="limit of 2"):
        world.spawn(PERSON)
    world.finish(first)
    world.spawn(PERSON)
    world.store.close()


def test_a_name_belongs_to_one_caller(world):
    mine, theirs = world.spawn(HOST, name="a"), world.spawn(OTHER_HOST, name="a")
    assert [world.core.ledger.find(who, "a").id for who in (HOST, OTHER_HOST)] == [mine, theirs]
    with pytest.raises(DispatchError, match="named a already"):
        world.spawn(HOST, name="a")


@pytest.mark.parametrize("name", ["t-0a1b2c", "two words", "-x", "a\nb", "x" * 65, "a)"])
def test_a_name_cannot_pose_as_anything_else(world, name):
    with pytest.raises(DispatchError, match="cannot be named"):
        world.spawn(name=name)
    assert world.store.recent() == []


def test_a_detached_task_is_final(world):
    id = world.spawn()
    with pytest.raises(DispatchError, match="still working"):
        world.tasks.detach(HOST, id)
    world.finish(id)
    world.inbox()
    world.tasks.detach(PERSON, id)
    assert (world.news(), world.kinds()) == ([], ["detached"])
    with pytest.raises(DispatchError, match="detached"):
        world.tasks.send(HOST, id, "more", None)


def test_a_change_that_cannot_be_saved_leaves_no_part_of_itself(world):
    id = world.spawn()
    world.full = True
    with pytest.raises(OSError, match="No space"):
        world.conversation.ask(Caller(id), "long " * 9000)
    with pytest.raises(OSError, match="No space"):
        world.finish(id)
    assert (world.store.questions(id), world.kinds(), world.task(id).state) == ([], [], "running")


def test_clean_up_spares_whatever_would_be_lost(world):
    plain, cancelled = world.done(), world.spawn()
    family = world.done()
    world.done(Caller(family))
    world.inbox(Caller(family))
    with_input, parent = world.spawn(), world.done()
    world.tasks.send(HOST, with_input, "unread", None)
    world.tasks.cancel(HOST, with_input)
    child = world.spawn(Caller(parent))
    world.inbox()
    world.tasks.cancel(PERSON, cancelled)
    unread = world.done()

    assert world.gc(days=1) == []
    assert {plain, cancelled, family} < set(world.gc())
    kept = {with_input, parent, child, unread}
    assert {task.id for task in world.store.recent()} == kept


def test_clean_up_spares_a_task_that_waits_for_an_answer_unless_it_is_named(world):
    id = world.spawn()
    world.conversation.ask(Caller(id), "Which database?")
    world.finish(id)
    world.inbox()
    assert (world.gc(), world.gc(named=[id])) == ([], [id])


def test_clean_up_counts_days_from_the_last_change(world):
    id = world.done()
    world.inbox()
    world.clock = itertools.count(world.task(id).updated + 2 * DAY_SECS)
    assert (world.gc(days=3), world.gc(days=2)) == ([], [id])


def test_clean_up_spares_the_prompt_of_a_task_that_never_started(world):
    id = world.tasks.spawn(HOST, Order("codex", "do it", "work", "/project")).id
    world.turns[id].fail("please sign in")
    assert "do it" in world.inbox().text
    assert world.gc() == []


def test_a_task_that_is_named_gives_up_its_unread_input_and_nothing_else(world):
    never_started = world.tasks.spawn(HOST, Order("codex", "do it", "work", "/project")).id
    world.turns[never_started].fail("please sign in")
    steered, working, not_named = world.spawn(sandbox=True), world.spawn(), world.done()
    world.tasks.send(HOST, steered, "unread", None)
    world.tasks.cancel(HOST, steered)
    world.inbox()
    unread_result = world.done()
    named = [never_started, steered, working, unread_result]
    assert set(world.gc(named=named)) == {never_started, steered}
    assert world.gc() == [not_named]


def test_clean_up_spares_a_refused_message_until_it_is_handed_back(world):
    id = world.done()
    world.inbox()
    world.tasks.send(HOST, id, "too long", None)
    world.turns[id].refused(world.turns[id].next_message(), "it is too long")
    assert (world.gc(), world.kinds(), world.gc()) == ([], ["refused"], [id])


def test_a_result_names_the_children_that_its_task_left_uncollected(world):
    parent = world.spawn()
    collected = world.done(Caller(parent))
    world.inbox(Caller(parent))
    finished, running = world.done(Caller(parent)), world.spawn(Caller(parent))
    world.finish(parent)
    text = world.inbox().text
    assert f"2 tasks of its own ({finished}, {running})" in text and collected not in text
