"""Whatever both sides do, and wherever a landing stops, nothing is lost."""

import errno
import itertools
import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import landing
from tests.sandbox.world import snapshot, write

PATHS = ["a", "b", "c", "d", "d/a", "d/b", "d/e", "d/e/a", "n", "n/a"]
ACTIONS = {
    "test ! -L {0} && echo {2} >> {0}": 6,
    "test ! -L {0} && sed -i '1i {2}' {0}": 6,
    "rm -rf {0}": 1,
    "rm -rf {0} && mkdir {0} && echo {2} > {0}/a": 1,
    "rm -rf {0} && echo {2} > {0}": 1,
    "rm -rf {0} && ln -s /nowhere/{2} {0}": 1,
    "mv -T {0} {1}": 2,
    "test -f {0} && chmod +x {0}": 2,
    "git add -A && git commit -m {2}": 2,
    "git checkout -b {2} && git add -A && git commit -m {2} && git checkout -": 1,
    "git stash -u": 1,
}
FILES = "find . -name .git -prune -o -type f -exec cat {} + -o -type l -printf '%l\\n'"
HISTORY = "git log -p -m --all $(git stash list --format=%H)"
RUNNABLE = "find . -name .git -prune -o -type f -perm -u+x -print"


def script(chance, side):
    actions = chance.choices(list(ACTIONS), list(ACTIONS.values()), k=chance.randint(2, 6))
    return "".join(
        f"({action.format(*chance.sample(PATHS, 2), f'{side}{number}x')}) >&2 || true\n"
        for number, action in enumerate(actions)
    )


def look(run, first=""):
    """The marks in the files, those in the history too, and the files that can be run."""
    files, history, runnable = run(f"{first}{FILES}; echo =; {HISTORY}; echo =; {RUNNABLE}").split(
        "=\n"
    )
    marks = [set(re.findall(r"(?:old|task|user)\d+x", text)) for text in (files, files + history)]
    return *marks, set(runnable.split())


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLIVET_TEST_SEEDS", "12"))))
def test_after_a_landing_or_a_refusal_both_sides_have_all_their_work(world, seed):
    chance, numbers = random.Random(seed), itertools.count()
    lines = {
        name: [f"old{next(numbers)}x\n" for _ in "1234"] for name in ("a", "b", "d/a", "d/e/a")
    }
    world.commit({name: "".join(text) for name, text in lines.items()})
    old, *_ = look(world.outside)
    task = look(world.run, script(chance, "task"))
    user = look(world.outside, script(chance, "user"))
    before = snapshot(world.project, but=[".git"])
    try:
        world.box.land()
    except DispatchError as refusal:
        assert "also changed outside" in str(refusal)
        assert snapshot(world.project, but=[".git"]) == before
        world.box.land(branch="task")
        assert (
            look(lambda words: world.outside(f"git clone -qb task . ../c; cd ../c; {words}"))[0]
            == task[0]
        )
        assert snapshot(world.project, but=[".git"]) == before
    else:
        files, _, runnable = look(world.outside)
        assert files >= (task[0] | user[0]) - old | task[0] & user[0]
        assert runnable >= {path for path in task[2] | user[2] if (world.project / path).is_file()}
    assert look(world.outside)[1] >= task[1] | user[1]
    assert not world.box.changes().has_work


class Killed(BaseException):
    pass


def land(store, order):
    landing.apply(store, order)
    landing.settle(store)


def planned(world, monkeypatch):
    """A landing of every kind of change, not yet carried out."""
    write(world.project, dict.fromkeys(["a", "b", "d/a", "d/e/a", "f", "keep/a"], "old"))
    world.run("""
        echo new > a; rm -r b d f; ln -s a d; mkdir -p f n/m; touch f/a n/m/a
        chmod 500 n; chmod 750 keep
    """)
    orders = []
    with monkeypatch.context() as patch:
        patch.setattr(landing, "carry_out", lambda _, order, __: orders.append(order))
        world.box.land()
    return json.loads(json.dumps(orders[0]))


def stopped_at(count, fault, action, monkeypatch):
    """Whether `action` got as far as that many changes to the disk."""
    left = itertools.count(count, -1)

    def failing(real):
        def call(*arguments, **options):
            is_idle = real.__name__ == "mkdir" and os.path.isdir(arguments[0])
            if not is_idle and next(left) == 0:
                raise fault
            return real(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: None)
        for name in ("rename", "replace", "mkdir", "rmdir", "unlink", "chmod"):
            patch.setattr(os, name, failing(getattr(os, name)))
        try:
            action()
        except type(fault), DispatchError:
            return True
    return False


@pytest.mark.parametrize("fault", [Killed(), OSError(errno.ENOSPC, "full")], ids=["kill", "error"])
def test_a_landing_that_stops_at_any_point_is_whole_or_undone(world, monkeypatch, fault):
    order, store = planned(world, monkeypatch), world.box.store
    before = snapshot(world.project)
    for count in itertools.count():
        stopped_at(count, fault, lambda: land(store, order), monkeypatch)
        # The next command may be killed too, while it puts things right.
        stopped_at(count % 7, Killed(), lambda: landing.settle(store), monkeypatch)
        world.box.recover()
        if snapshot(world.project) != before:
            break
    assert count > len(order["steps"])
    assert sorted(snapshot(world.project)) == [
        *("a", "d", "f", "f/a", "keep", "keep/a", "n", "n/m", "n/m/a")
    ]
    assert ((world.project / "a").read_text(), world.changed()) == ("new\n", {})
    (world.project / "n").chmod(0o700)


def test_undoing_a_landing_keeps_what_the_user_has_edited_since(world, monkeypatch):
    order = planned(world, monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr(landing, "_flush_folders", lambda *_: (_ for _ in ()).throw(Killed))
        with pytest.raises(Killed):
            landing.apply(world.box.store, order)
    write(world.project, {"a": "edited since"})
    assert world.box.changes().conflicts == ["a"]
    (kept,) = world.project.glob("before-landing-*/a")
    texts = [(world.project / name).read_text() for name in ("a", kept, "d/e/a")]
    assert texts == ["edited since", "old", "old"]


def test_a_file_edited_during_a_landing_stops_it(world, monkeypatch):
    order = planned(world, monkeypatch)
    write(world.project, {"f": "just saved"})
    before = snapshot(world.project)
    with pytest.raises(DispatchError, match="nothing was landed: 'f' changed during"):
        landing.carry_out(world.box.store, order, [])
    assert snapshot(world.project) == before


def test_a_task_of_the_first_release_opens_lands_and_goes_on(world):
    """`stored/` holds its record of this project. A layer is the kernel's, and has not changed."""
    write(world.project, {"a": "one", "b": "two", "d/a": "three"})
    world.run("echo task > a; echo task > b; rm -r d; touch new")
    for name in ("contents", "start"):
        shutil.rmtree(path) if (path := world.box.store / name).is_dir() else path.unlink(True)
    shutil.copy(Path(__file__).with_name("stored") / "baseline.json", world.box.store)
    write(world.project, {"b": "user"})
    assert world.box.changes().conflicts == ["b"]
    write(world.project, {"b": "two"})
    world.run("echo more >> a")
    world.box.land()
    assert world.outside("ls; cat a b") == "a\nb\nnew\ntask\nmore\ntask\n"
