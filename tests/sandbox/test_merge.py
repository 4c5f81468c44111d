"""Changes on both sides, and what git ignores."""

import os
import subprocess

import pytest

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import Choices
from tests.sandbox.world import snapshot, write

LINES = "first\n2\n3\n4\nlast\n"


@pytest.mark.parametrize(
    "setup",
    [
        "true",
        "git init -q; git add list; git commit -qm first",
        "git init -q; mv list .kept; echo old > list; git add list; mv .kept list",
        "git init -q; echo '* text eol=crlf' > .gitattributes; git add -A; rm list; git checkout .",
    ],
    ids=["no repository", "committed", "uncommitted", "converted line ends"],
)
def test_different_lines_and_the_mode_are_merged(world, setup):
    write(world.project, {"list": LINES})
    world.outside(setup)
    world.run("sed -i s/first/TASK/ list")
    world.outside("sed -i s/last/USER/ list; chmod +x list")
    assert world.changed() == {"list": "merged"}
    world.box.land()
    assert (world.project / "list").read_text() == "TASK\n2\n3\n4\nUSER\n"
    assert os.access(world.project / "list", os.X_OK)
    assert not world.box.changes().has_work


def test_lines_that_clash_land_with_markers_or_as_merged_by_hand(world):
    write(world.project, {"a": LINES, "b": LINES, "image": "\0"})
    world.run("sed -i s/first/TASK/ a b; echo task >> image; touch new")
    world.outside("sed -i s/first/USER/ a b; echo user >> image")
    with pytest.raises(DispatchError, match=r"'a', 'b', 'image'.*--markers.*--keep"):
        world.box.land()
    with pytest.raises(DispatchError, match=r"sandbox: 'image'\."):
        world.box.land(Choices(markers=True))
    write(world.project, {"b": "by hand"})
    world.box.land(Choices(markers=True, keep={"b", "image"}))
    assert {path: content for path, (_, content) in snapshot(world.project).items()} == {
        "a": b"<<<<<<< yours\nUSER\n=======\nTASK\n>>>>>>> task\n2\n3\n4\nlast\n",
        "b": b"by hand",
        "image": b"\0user\n",
        "new": b"",
    }


def test_a_file_that_the_task_only_touched_stays_as_the_user_left_it(world):
    world.commit({"a": "one", "b": "two"})
    world.run("touch a b")
    world.outside("echo user > a; rm b")
    assert not world.box.changes().has_work


def test_what_git_ignores_is_named_and_lands_only_when_asked(world):
    rules = "cache/\n*.log\n!wanted.log\nvendor/\n"
    world.commit({".gitignore": rules, "cache/state": "old", "old/a": "", "old/a.log": "old"})
    world.outside("mkdir vendor; touch vendor/tracked; git add -f vendor")
    world.run("""
        mkdir -p logs out; echo out > out/.gitignore; git add -f out/.gitignore; rm -r old
        for f in cache/state logs/a.log wanted.log forced.log out/out vendor/tracked vendor/new
        do echo task > $f; done
        git add -f forced.log
    """)
    write(world.project, {"cache/state": "user"})
    landed = world.box.land()
    assert [change.path for change in landed.changes] == [
        *("forced.log", "old/a", "out", "out/.gitignore", "vendor/tracked", "wanted.log")
    ]
    assert landed.ignored == ["cache", "logs/a.log", "old/a.log", "out/out", "vendor/new"]
    assert (world.project / "cache/state").read_text() == "user"
    assert not world.box.changes().has_work
    world.box.land(Choices(ignored=True, keep={"cache"}))
    assert (world.project / "logs/a.log").read_text() == "task\n"


def test_a_folder_made_anew_hides_nothing_once_it_has_landed(world):
    world.commit({".gitignore": "*.log\n", "d/a": "old"})
    world.run("rm -r d; mkdir d; echo new > d/a; touch d/x.log")
    world.box.land()
    assert (world.changed(), world.run("cat d/a; ls d")) == ({}, "new\na\nx.log\n")


def test_ignored_files_in_a_replaced_folder_neither_block_nor_are_lost(world):
    world.commit({".gitignore": ".env\n", "docs/a": "text", "docs/.env": "secret"})
    world.run("mv docs manual; ln -s manual docs")
    world.box.land()
    assert (world.project / "docs/a").read_text() == "text"
    assert (world.project / "docs~yours/.env").read_text() == "secret"


def test_a_repository_that_ignores_the_whole_project_is_not_its_repository(world):
    world.outside("git init -q ..; echo '*' > ../.gitignore")
    world.run("touch made")
    assert world.changed() == {"made": "added"}


def test_git_applies_the_patch_to_the_same_effect_as_landing(world):
    world.commit({"list": LINES, "gone": "x", "run": "", "d/a": "a", "file": "f"})
    world.run(r"""
        sed -i s/first/TASK/ list; rm -r gone d file; chmod +x run; ln -s list d; mkdir file
        printf '\0\377' > file/binary; printf 'caf\351\r\nno end' > 'a "b"
c'
    """)
    world.outside("sed -i s/last/USER/ list; cp -a . ../twin")
    twin = world.home / "twin"
    subprocess.run(["git", "apply"], cwd=twin, input=world.box.patch()[1], check=True)
    world.box.land()
    assert snapshot(twin, but=[".git"]) == snapshot(world.project, but=[".git"])
