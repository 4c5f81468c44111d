"""Each CLI as a task in the file sandbox, in homes of awkward shapes."""

from pathlib import Path

import pytest

from clivet_runtime import sessions
from clivet_runtime.sandbox import Sandbox

IN_THE_SANDBOX = {"via": "dispatch", "needs": ["linux", "bwrap"]}


def run_task(lab, build, deadline, command, *, cwd=None, sandbox=True):
    """Have a task run a shell command. Returns its log, its sandbox and the command's output."""
    client = lab.client() if lab.client().daemon_status() else lab.start_daemon()
    prompt = f"Please run `{command}`."
    task = client.spawn(build.cli, prompt, tier="full", cwd=cwd, sandbox=sandbox)["id"]
    status = client.until(task, lambda now: not (now["working"] or now["process"]), deadline.left())
    assert status["state"] == "idle", status["error"]
    box = Sandbox.of_task(Path(client.home), task)
    log = sessions.find(build.cli, status["session"], box.log_environment(lab.env))
    return log, box, next(e.text for e in log.read().events if e.kind == "tool_result")


@pytest.mark.claim(
    "overlay-cwd-home",
    "When the working directory is the home there is one overlay, not two on the same target.",
    controls=[{"set": {"folder": "project"}, "breaks": "one"}],
    **IN_THE_SANDBOX,
)
def test_overlay_cwd_home(lab, build, check, deadline, folder="."):
    (lab.home / folder).mkdir(exist_ok=True)
    command = f"touch made; echo overlays=$(grep -c ' {lab.home}[^ ]* overlay ' /proc/mounts)."
    _, box, said = run_task(lab, build, deadline, command, cwd=lab.home / folder)
    check("one", "overlays=1." in said, f"the command said {said!r}")
    changed = [change.path for change in box.changes().changes]
    check("kept-apart", not lab.path("~/made").exists(), "the file reached the real home")
    check("only-its-work", changed == ["made"], f"the changes are {changed}")


@pytest.mark.claim(
    "overlay-log-location",
    "The session log is read from the layer that wins: the home's, or the project's when the "
    "working directory is the home.",
    controls=[{"set": {"sandbox": False}, "breaks": "layer"}],
    **IN_THE_SANDBOX,
)
def test_overlay_log_location(lab, build, check, deadline, sandbox=True):
    for cwd, layer in ((lab.workspace, "home"), (lab.home, "project")):
        log, box, _ = run_task(lab, build, deadline, "echo hi", cwd=cwd, sandbox=sandbox)
        inside = log.path.is_relative_to(box.store / layer)
        check("layer", inside, f"wanted the log in the {layer} layer; it is {log.path}")
        real = sessions.find(build.cli, log.id, lab.env)
        check("not-in-the-home", real is None, "the real home has the log too")
        read = lab.run("dispatch", "sessions", "read", log.id)
        check("readable", "echo hi" in read.stdout, f"dispatch sessions said {read.stderr!r}")


@pytest.mark.claim(
    "mask-symlinked-home",
    "Masks hold under a home that is a symbolic link, by either path.",
    controls=[{"set": {"sandbox": False}, "breaks": "masked"}],
    **IN_THE_SANDBOX,
)
def test_mask_symlinked_home(lab, build, check, deadline, sandbox=True):
    lab.write("~/.ssh/key", "hidden-text\n")
    lab.write("~/plain", "shown-text\n")
    real = lab.home.rename(lab.root / "real-home")
    lab.home.symlink_to(real)
    command = f"cat ~/plain ~/.ssh/key {real}/.ssh/key; true"
    *_, said = run_task(lab, build, deadline, command, sandbox=sandbox)
    check.given("shown-text" in said, "the task could read the home")
    check("masked", "hidden-text" not in said, f"the command said {said!r}")


@pytest.mark.claim(
    "mask-missing-parent",
    "A missing folder with masked paths below it can be used as a folder, with no ENOTDIR.",
    controls=[{"set": {"a_file": True}, "breaks": "usable"}],
    **IN_THE_SANDBOX,
)
def test_mask_missing_parent(lab, build, check, deadline, a_file=False):
    check.given(not lab.path("~/.cargo").exists(), "the parent of a mask is missing")
    spoil = "touch ~/.cargo; " if a_file else ""
    command = f"{spoil}mkdir -p ~/.cargo/bin && touch ~/.cargo/credentials.toml; echo code=$?."
    *_, said = run_task(lab, build, deadline, command)
    check("usable", "code=0." in said, f"the command said {said!r}")
    check("kept-apart", not lab.path("~/.cargo").exists(), "the real home has the folder now")
