"""A task's commits, and its edits in the rest of the repository."""

import pytest

from clivet_runtime.errors import DispatchError
from tests.sandbox.world import snapshot, write


def test_branches_tags_stashes_and_staged_files_land_as_refs(world):
    world.commit({"a": "old\n"})
    world.outside("echo user > a; git stash -q")
    world.run("git status; git branch same; git gc -q")
    assert not world.box.changes().has_work
    world.run("""
        git checkout -qb fix; echo fix > a; git commit -qam fix; git checkout -q main
        git tag -am note v1; git pack-refs --all
        echo one > a; git stash -q; echo two > a; git stash -q
        echo staged > a; git add a; echo old > a
    """)
    found = world.box.changes()
    assert (found.changes, found.has_work) == ([], True)
    refs = [tip.ref for tip in world.box.land().commits]
    shown = world.outside("".join(f"git show {ref}:a;" for ref in refs) + "git fsck >&2")
    assert sorted(shown.split()) == ["fix", "old", "one", "staged", "two"]
    assert world.outside("git status -s; git branch; git stash list | wc -l") == "* main\n1\n"
    assert not world.box.changes().has_work


def test_a_branch_gets_the_commits_and_the_rest_and_the_users_files_stay(world):
    world.commit({".gitignore": "*.log\n", "a": "old\n", "b": "old\n", "c": "old\n"})
    world.run("""
        echo task > a; touch brief; git add -A; git commit -qm 'The fix'
        rm b brief; echo new > new; touch x.log
    """)
    world.outside("echo user > a; git commit -qam user; echo dirty > c")
    before = snapshot(world.project, but=[".git"])
    for name, why in (("main", "exists already"), ("a..b", "not a valid"), ("", "not a valid")):
        with pytest.raises(DispatchError, match=why):
            world.box.land(branch=name)
    assert world.box.land(branch="fix").commits == []
    assert world.outside("git log --format=%s fix").splitlines()[1:] == ["The fix", "first"]
    assert world.outside("git diff --name-status main~ fix") == "M\ta\nD\tb\nA\tnew\n"
    assert snapshot(world.project, but=[".git"]) == before
    assert not world.box.changes().has_work


def test_a_branch_takes_the_only_work_even_if_the_task_switched_back(world):
    world.commit({"a": "old\n"})
    world.run("git checkout -qb side; echo new > a; git commit -qam new; git checkout -q main")
    world.box.land(branch="fix")
    assert world.outside("git show fix:a") == "new\n"


def test_a_branch_does_not_undo_what_the_user_has_committed_since(world):
    world.commit({"list": "first\n2\n3\n4\nlast\n", "b": "b"})
    world.run("sed -i s/first/TASK/ list")
    world.outside("sed -i s/last/USER/ list; rm b; git commit -qam user")
    world.box.land(branch="fix")
    assert world.outside("git merge -q fix >&2; ls; cat list") == "list\nTASK\n2\n3\n4\nUSER\n"


def test_edits_outside_the_project_are_named_until_a_branch_takes_them(world):
    world.commit({"top": "old\n", "gone": "", "sub/inner": "old\n", ".gitignore": "*.log\n"})
    world.project /= "sub"
    world.run("echo new > inner; echo new > ../top; rm ../gone; touch ../x.log ~/cache")
    landed = world.box.land()
    assert ([each.path for each in landed.changes], landed.elsewhere) == (
        ["inner"],
        ["../gone", "../top"],
    )
    assert world.box.changes().has_work
    world.box.land(branch="rest")
    assert world.outside("git diff --name-status main rest") == "D\tgone\nM\ttop\n"
    assert not world.box.changes().has_work


def test_commits_in_a_submodule_land_there_and_its_own_rules_decide_what_is_ignored(world):
    world.commit({".gitignore": "build\n"})
    world.outside("""
        git init -q ../lib; echo old > ../lib/build; git -C ../lib add .; git -C ../lib commit -qm a
        git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm lib
    """)
    world.run("cd lib; echo new > build; git commit -qam new")
    landed = world.box.land()
    assert [change.path for change in landed.changes] == ["lib/build"]
    assert world.outside(f"git -C lib show {landed.commits[0].ref}:build") == "new\n"


def test_what_cannot_land_is_held_until_it_is_discarded(world):
    world.commit({"a": "old\n"})
    world.run("""
        git worktree add -q ../tree; echo new > a; git commit -qam new
        git init -q inner; cd inner; git commit -q --allow-empty -m only
    """)
    assert sorted(world.box.land().held) == ["../tree", "inner/.git"]
    assert world.box.changes().has_work
    world.run("touch more")
    world.box.discard()
    assert not world.box.changes().has_work
    assert world.run("git log --format=%s; ls") == "first\na\n"


@pytest.mark.parametrize("branch", [None, "fix"])
def test_git_runs_no_program_and_follows_no_link_of_the_tasks(world, branch):
    ran = world.root / "ran"
    world.commit({"list": "first\n2\n3\n4\nlast\n", ".gitattributes": "* filter=x merge=x diff=x"})
    write(world.home, {"rules": "*\n"})
    # The user's own settings name scripts in the project, which the task is free to write.
    keys = "core.fsmonitor filter.x.clean filter.x.smudge merge.x.driver diff.x.textconv"
    configure = f"for key in {keys}; do git config $key hooks/reference-transaction; done"
    configure += "; git config core.hooksPath hooks; git config filter.x.required true"
    world.outside("git init -q ../other; git -C ../other commit -q --allow-empty -m private")
    world.run(f"""
        sed -i s/first/TASK/ list; git commit -qam task; ln -s ../rules .gitignore; mkdir hooks
        printf '#!/bin/sh\\ntouch {ran}\\n' > hooks/reference-transaction; chmod +x hooks/*
        {configure}
        ln -s "$HOME/other/.git/refs/heads" .git/refs/heads/linked
        mkdir -p .git/objects/info; echo "$HOME/other/.git/objects" > .git/objects/info/alternates
    """)
    world.outside(f"sed -i s/last/USER/ list; {configure}")
    assert b"+TASK" in world.box.patch()[1]
    landed = world.box.land(branch=branch)
    assert [tip.name for tip in landed.commits] == ["main"] * (branch is None)
    world.run("touch later")
    assert world.changed() == {"later": "added"}
    assert not ran.exists()
