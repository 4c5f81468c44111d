import os
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clivet_runtime.errors import DispatchError
from tests.sandbox.world import World, snapshot, write

FILES = {"a": "one", "b": "two", "d/a": "three", "d/e/a": "four"}


def test_every_kind_of_change_is_listed_and_landed(world):
    write(world.project, {**FILES, "same": "same", "run": ""})
    world.run("echo x > a; rm b; rm -r d/e; chmod +x run; ln -s a l; mkdir n; touch same n/f")
    assert world.changed() == {
        "a": "edited",
        "b": "deleted",
        "d/e/a": "deleted",
        "d/e": "deleted",
        "l": "added",
        "n": "added",
        "n/f": "added",
        "run": "mode",
    }
    world.box.land()
    assert sorted(snapshot(world.project)) == ["a", "d", "d/a", "l", "n", "n/f", "run", "same"]
    assert os.readlink(world.project / "l") == "a"
    assert (world.project / "a").read_text() == "x\n"
    assert os.access(world.project / "run", os.X_OK)
    assert world.changed() == {}


PATHS = st.sampled_from(["a", "b", "d", "d/a", "d/e", "d/e/a", "n", "n/a"])
COMMANDS = st.builds(
    str.format,
    st.sampled_from(
        [
            "echo more >> {0}",
            "rm -rf {0}",
            "rm -rf {0} && mkdir {0}",
            "rm -rf {0} && echo file > {0}",
            "rm -rf {0} && ln -s nowhere/{1} {0}",
            "mkdir -p {0}",
            "chmod 750 {0}",
            "mv -T {0} {1}",
        ]
    ),
    PATHS,
    PATHS,
)


@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(turns=st.lists(st.lists(COMMANDS, min_size=2, max_size=6), min_size=1, max_size=2))
def test_landing_gives_what_the_commands_would_have_done_outside(world, tmp_path_factory, turns):
    world = World(tmp_path_factory.mktemp("example"))
    write(world.project, FILES)
    twin = shutil.copytree(world.project, world.root / "twin")
    for commands in turns:
        script = "; ".join(f"({command}) || true" for command in commands)
        subprocess.run(["/bin/sh", "-c", script], cwd=twin, capture_output=True, check=True)
        world.run(script)
    world.box.land()
    assert snapshot(world.project) == snapshot(twin)
    world.box.remove()


@pytest.mark.parametrize(
    ("inside", "outside", "conflict"),
    [
        ("echo in > a", "echo out > a", "a"),
        ("echo in > a", "rm a", "a"),
        ("rm a", "echo out > a", "a"),
        ("echo in > new", "echo out > new", "new"),
        ("rm -r d", "echo out > d/e/new", "d/e/new"),
        ("echo in > d/new", "rm -r d", "d/new"),
        ("echo in > d/a", "mv d ../moved; ln -s ../moved d", "d/a"),
    ],
)
def test_a_change_on_both_sides_lands_nothing(world, inside, outside, conflict):
    write(world.project, FILES)
    world.run(f"{inside}; echo in > b")
    subprocess.run(["/bin/sh", "-ec", outside], cwd=world.project, check=True)
    world.run("true")  # A later turn must not take the outside change for the starting point.
    before = snapshot(world.project)
    assert world.box.changes().conflicts == [conflict]
    with pytest.raises(DispatchError, match=f"nothing was landed.*'{conflict}'"):
        world.box.land()
    assert snapshot(world.project) == before


@pytest.mark.parametrize("text", ["one", "in\n"])
def test_a_conflict_ends_when_the_file_is_restored_or_equal(world, text):
    write(world.project, FILES)
    world.run("echo in > a")
    write(world.project, {"a": "out"})
    assert world.box.changes().conflicts == ["a"]
    write(world.project, {"a": text})
    world.box.land()
    assert (world.project / "a").read_text() == "in\n"


def test_an_edit_between_turns_is_no_conflict_and_landing_lets_it_through(world):
    write(world.project, FILES)
    world.run("echo in > b")
    write(world.project, {"a": "out"})
    world.run("echo in >> a")
    world.box.land()
    assert (world.project / "a").read_text() == "outin\n"
    write(world.project, {"b": "later"})
    assert world.run("cat b") == "later"


def test_landing_writes_through_no_link(world):
    write(world.home, {"outside/f": "safe", "hard": "safe"})
    (world.project / "soft").symlink_to("../outside")
    (world.project / "hard").hardlink_to(world.home / "hard")
    world.run("echo x > soft/f; rm soft; mkdir soft; echo x > soft/f; echo x > hard")
    world.box.land()
    assert (world.home / "outside/f").read_text() == (world.home / "hard").read_text() == "safe"
    assert (world.project / "soft/f").read_text() == (world.project / "hard").read_text() == "x\n"


def test_git_files_special_files_and_special_bits_are_not_landed(world):
    write(world.project, {".git/config": "real", "d/.git/HEAD": "real", "d/a": ""})
    world.run("echo hook > .git/config; rm -r d; mkfifo pipe; touch tool; chmod 4755 tool")
    assert world.box.land().spared == [".git", "pipe"]
    left = snapshot(world.project)
    assert sorted(left) == [".git", ".git/config", "d", "d/.git", "d/.git/HEAD", "tool"]
    assert (left[".git/config"][1], left["tool"][0] & 0o7777) == (b"real", 0o755)
    assert world.run("cat .git/config") == "hook\n"


def test_in_the_home_neither_secrets_nor_the_clis_files_are_landed(world):
    world.project = world.home
    script = """
        mkdir -p .ssh .codex .cache/claude
        touch .ssh/authorized_keys .codex/config.toml .claude/.credentials.json .claude.json work
    """
    world.run(script)
    assert world.changed() == {"work": "added"}


def test_a_tree_that_is_too_deep_is_refused_but_can_be_removed(world):
    world.run("mkdir -p " + "d/" * 1100 + "; chmod 0 d")
    os.chmod(world.box.store / "project/upper/d", 0o700)
    with pytest.raises(DispatchError, match="more than 200 deep"):
        world.box.changes()
    world.box.remove()
    assert not world.box.store.exists()


def test_folders_that_the_task_made_read_only_are_landed(world):
    world.run("mkdir -p cache/v1; echo x > cache/v1/f; chmod -R a-w cache")
    world.box.land()
    assert snapshot(world.project)["cache/v1"][0] & 0o222 == 0
    assert world.changed() == {}
    subprocess.run(["chmod", "-R", "u+w", world.project], check=True)


def test_deleting_the_layer_discards_the_changes(world):
    world.run("touch made")
    shutil.rmtree(world.box.changes().layer)
    assert (world.changed(), world.run("ls")) == ({}, "")
