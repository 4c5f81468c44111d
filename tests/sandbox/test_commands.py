"""`dispatch spawn --sandbox`, `changes` and `land`, with a real CLI as the task."""

import json
import os

import pytest

from clivet_runtime.sandbox import unavailable


@pytest.fixture
def lab(make_lab):
    lab = make_lab("codex")
    if reason := unavailable(lab.env):
        pytest.skip(reason)
    lab.start_daemon()
    return lab


def spawn(lab, command, *, name="t", tier="full", sandbox=True):
    prompt = f"Please run `{command}`."
    return lab.client().spawn("codex", prompt, name=name, tier=tier, sandbox=sandbox)["id"]


def said(lab, command, **options):
    task = spawn(lab, command, **options)
    lab.client().settle(task, 60)
    return lab.client().result(task)["text"]


def test_changes_are_shown_and_land_once_the_conflict_is_gone(lab):
    notes = lab.write("notes", "old\n")
    said(lab, "echo new > notes; touch $'a\\nadded    fake' $'\\xff'; git config x.y z")
    notes.write_text("mine\n")
    shown = lab.run("dispatch", "changes", "t", "--diff").stdout.splitlines()
    assert shown[:-1] == [
        r"added    'a\nadded    fake'",
        "edited   notes  CONFLICT: also changed outside",
        "  @@ -1 +1 @@",
        "  -mine",
        "  +new",
        r"added    '\udcff'",
        "Never landed: .git",
    ]
    refused = lab.run("dispatch", "land", "t")
    assert (refused.returncode, sorted(os.listdir(lab.workspace))) == (1, [".git", "notes"])
    assert "nothing was landed" in refused.stderr
    notes.write_text("old\n")
    landed = json.loads(lab.run("dispatch", "--json", "land", "t").stdout)
    assert (len(landed["changes"]), notes.read_text()) == (3, "new\n")
    assert "no changes to land" in lab.run("dispatch", "changes", "t").stdout


def test_work_is_kept_from_gc_until_it_is_on_a_branch_or_discarded(lab):
    git = "git -c user.name=a -c user.email=a@example.com"
    lab.run("sh", "-c", f"{git} commit --allow-empty -m first")
    said(lab, f"git checkout -qb side; {git} commit --allow-empty -m side; git checkout -")
    said(lab, "echo new > made", name="u")
    assert "commits  side, as dispatch/t-" in lab.run("dispatch", "changes", "t").stdout
    check = lab.run("sh", "-c", "dispatch changes u --patch | git apply --numstat")
    assert check.stdout == "1\t0\tmade\n"
    assert "on the branch fix" in lab.run("dispatch", "land", "u", "--branch", "fix").stdout
    assert lab.run("git", "show", "fix:made").stdout == "new\n"
    assert "Deleted 1 task." in lab.run("dispatch", "gc").stdout
    assert lab.run("dispatch", "discard", "t").returncode == 0
    assert "Deleted 1 task." in lab.run("dispatch", "gc").stdout


def test_a_diff_hides_no_change_to_the_end_of_a_line(lab):
    lab.write("script", "# note\ncheck\n")
    said(lab, r"printf '# note\fcheck\n' > script")
    shown = lab.run("dispatch", "changes", "t", "--diff").stdout.splitlines()
    assert shown[2:-1] == ["  -# note", "  -check", "  +# note\ufffdcheck"]


def test_the_clis_own_sandbox_works_inside_ours(lab):
    said(lab, "touch made", tier="work")
    assert "added    made" in lab.run("dispatch", "changes", "t").stdout


def test_a_working_task_cannot_be_landed(lab):
    spawn(lab, f"touch early; {lab.gate('work').command}")
    lab.gate("work").reach()
    assert "still working" in lab.run("dispatch", "land", "t").stderr
    assert not lab.path("early").exists()


def test_a_sandboxed_task_can_ask_but_not_spawn_or_land(lab):
    command = "dispatch ask why; dispatch spawn codex hi; dispatch land $DISPATCH_TASK_ID; echo end"
    text = said(lab, f"touch made; {command}")
    tasks = lab.client().tasks(everyone=True)["tasks"]
    assert "end" in text
    assert [[question["text"] for question in task["questions"]] for task in tasks] == [["why"]]
    assert not lab.path("made").exists()


def test_the_network_is_the_same_and_without_the_sandbox_nothing_is_masked(lab):
    lab.write("~/.ssh/key", "plain-to-see")
    command = "readlink /proc/self/ns/net; cat ~/.ssh/key; touch made"
    inside = said(lab, command)
    assert ("plain-to-see" in inside, lab.path("made").exists()) == (False, False)
    outside = said(lab, command, name="off", sandbox=False)
    assert ("plain-to-see" in outside, lab.path("made").exists()) == (True, True)
    assert all(os.readlink("/proc/self/ns/net") in text for text in (inside, outside))
    assert "not spawned with --sandbox" in lab.run("dispatch", "changes", "off").stderr
