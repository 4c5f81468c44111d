import pytest

from clivet_runtime.clis import signals
from clivet_runtime.errors import DispatchError
from clivet_runtime.identity import Caller
from tests.daemon.world import HOST, OTHER_HOST, PERSON


@pytest.mark.parametrize("parent_tier", ["work", "full"])
def test_a_request_goes_to_the_nearest_full_ancestor_or_else_the_root(world, parent_tier):
    parent = world.spawn(tier=parent_tier)
    request = world.need(world.spawn(Caller(parent)))
    approver = Caller(parent) if parent_tier == "full" else HOST
    assert request.approver == str(approver)
    assert world.news(approver) == ["approval"]


def test_a_request_passes_a_parent_that_nothing_would_wake(world):
    parent = world.spawn(tier="full")
    child = world.spawn(Caller(parent))
    world.finish(parent)
    assert world.need(child).approver == str(HOST)


def test_an_agent_approves_only_what_it_was_handed(world):
    id = world.spawn()
    request = world.need(id)
    world.delivery.offer(str(HOST))
    for agent in (HOST, OTHER_HOST):
        with pytest.raises(DispatchError, match="must be read"):
            world.approvals.decide(agent, request.id, True, None)
    assert "rm -rf build" in world.inbox().text
    world.approvals.decide(HOST, request.id, True, None)
    assert world.decisions == [(id, request.native, True, "")]
    with pytest.raises(DispatchError, match="closed: approved"):
        world.approvals.decide(HOST, request.id, False, None)


@pytest.mark.parametrize(("caller", "allow"), [(PERSON, True), (HOST, False)])
def test_a_person_and_a_denial_need_no_hand_over(world, caller, allow):
    request = world.need(world.spawn())
    world.approvals.decide(caller, request.id, allow, "use make clean")
    assert world.decisions[0][2:] == (allow, "" if allow else "use make clean")
    assert world.kinds() == []


def test_a_task_decides_only_what_is_routed_to_it(world):
    parent = world.spawn(tier="work")
    child = world.spawn(Caller(parent))
    request = world.need(child)
    world.inbox()
    for task in (parent, child):
        with pytest.raises(DispatchError, match="is for claude:s1"):
            world.approvals.decide(Caller(task), request.id, True, None)


def test_a_withdrawn_request_is_dropped_and_logged(world):
    id = world.spawn()
    request = world.need(id)
    world.signal(id, signals.ApprovalWithdrawn(request.native))
    assert (world.kinds(), world.decisions) == ([], [])
    assert world.logged(id, "withdrawn")[0]["request"] == request.id
    with pytest.raises(DispatchError, match="withdrawn"):
        world.approvals.decide(PERSON, request.id, True, None)


def test_a_request_lapses_with_its_process(world):
    id = world.spawn()
    request = world.need(id)
    world.turns[id].fail("it crashed")
    assert world.kinds() == ["result"]
    with pytest.raises(DispatchError, match="lapsed"):
        world.approvals.decide(PERSON, request.id, True, None)


@pytest.mark.parametrize("id", ["r9", "q1", "r", "r-1", "r²", "r" + "9" * 30])
def test_an_unknown_request_is_an_error(world, id):
    world.need(world.spawn())
    with pytest.raises(DispatchError, match="no request"):
        world.approvals.decide(PERSON, id, True, None)
