import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from clivet_runtime.errors import DispatchError
from clivet_runtime.sandbox import Sandbox, confine
from tests.sandbox.world import write


def test_the_home_and_the_project_are_copy_on_write(world):
    write(world.home, {"notes": "real", "project/code": "real"})
    seen = world.run("echo 1 >> ~/notes; echo 2 >> code; cat ~/notes code")
    assert seen == "real1\nreal2\n"
    assert (world.home / "notes").read_text() == (world.project / "code").read_text() == "real"
    assert world.run("cat ~/notes code") == seen


def test_the_rest_is_read_only_and_scratch_folders_are_private(world):
    write(world.root, {"beside": "real"})
    script = f"""
        echo mine > /tmp/scratch
        test ! -e {world.root}/beside
        grep -E '^[^ ]+ / [^ ]+ ro' /proc/mounts
        grep CapEff /proc/self/status
    """
    may_set_file_capabilities = 1 << 31
    assert int(world.run(script).split()[-1], 16) in (0, may_set_file_capabilities)


def test_secrets_are_masked_even_if_they_appear_later(world):
    write(world.home, {".ssh/id": "key", ".config/gh/hosts": "key", ".config/other": "fine"})
    argv = world.start("echo up; read go; cd; find . -type f ! -path './.claude/*'")
    with subprocess.Popen(argv, env=world.env, stdin=-1, stdout=-1, encoding="utf-8") as shell:
        assert shell.stdout.readline() == "up\n"
        write(world.home, {".netrc": "key", ".aws/credentials": "key"})
        assert shell.communicate("go\n")[0] == "./.config/other\n"


def test_a_masked_link_hides_its_target(world):
    write(world.home, {"dotfiles/ssh/id": "key"})
    (world.home / ".ssh").symlink_to("dotfiles/ssh")
    assert world.run("ls -A ~/dotfiles") == ""


def test_a_socket_below_a_mask_can_be_made_reachable(world, monkeypatch):
    data = world.home / ".dispatch"
    write(data, {"store.db": "private", "run/lock": ""})
    monkeypatch.chdir(data / "run")
    connect = "import socket; socket.socket(socket.AF_UNIX).connect('socket')"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
        server.listen()
        script = f'cd ~/.dispatch; ls; cd run; {sys.executable} -c "{connect}"'
        assert world.run(script, hide=[data], readable=[data / "run"]) == "run\n"


@pytest.mark.parametrize("store", ["home, with: marks/project/layers", "elsewhere"])
def test_the_layers_are_no_part_of_what_the_task_sees(world, store):
    world.box = Sandbox(world.root / store)
    world.run(f"echo work > made; test ! -e '{world.root / store}'; find ~ > /dev/null")
    assert (world.root / store / "project/upper/made").read_text() == "work\n"
    assert world.changed() == {"made": "added"}


def test_a_leftover_layer_is_kept(world):
    write(world.box.store, {"project/upper/earlier": "work", "project/work/work/stale": ""})
    assert world.run("cat earlier") == "work"
    assert world.changed() == {"earlier": "added"}


def test_a_layer_is_never_mounted_on_another_folder(world):
    world.run("touch made")
    world.project = world.home
    with pytest.raises(DispatchError, match=r"it was made for .*project, not "):
        world.start("true")
    assert world.changed() == {"made": "added"}


def test_nothing_runs_without_bubblewrap(world):
    world.env["PATH"] = str(world.root)
    with pytest.raises(DispatchError, match="no bwrap on PATH"):
        world.start("true")


def test_nothing_runs_if_a_mount_fails(world):
    argv = world.start("echo ran")
    (world.box.store / "home/work").rmdir()
    (world.box.store / "home/work").touch()
    done = subprocess.run(argv, env=world.env, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"no overlay can be mounted on {world.home}" in done.stderr


@pytest.mark.parametrize(("folder", "why"), [("/", "cannot take /"), (".ssh", "masks")])
def test_some_folders_cannot_be_the_project(world, folder, why):
    world.project = world.home / folder
    with pytest.raises(DispatchError, match=why):
        world.start("true")


def test_a_cli_home_outside_the_users_gets_a_layer_too(world):
    write(world.root, {"config/CLAUDE.md": "mine"})
    world.env["CLAUDE_CONFIG_DIR"] = str(world.root / "config")
    assert world.run('cd "$CLAUDE_CONFIG_DIR"; echo ! >> CLAUDE.md; cat CLAUDE.md') == "mine!\n"
    assert os.listdir(world.root / "config") == ["CLAUDE.md"]


def test_a_link_left_on_the_way_to_a_mount_point_stops_the_start(world):
    world.run(f"ln -s {world.root} ~/later")
    write(world.home, {"later/gates/fifo": ""})
    with pytest.raises(DispatchError, match="has replaced the folder"):
        world.start("true", readable=[world.home / "later/gates"])


def test_confine_hides_a_home_but_for_the_lab_and_the_programs_in_it(world):
    write(world.home, {"secret": "key", "builds/cli": "program"})
    argv = confine(
        ["/bin/sh", "-ec", "echo work > made; cd; find . -type f; ! touch builds/cli"],
        cwd=world.project,
        env=world.env,
        writable=[world.project],
        hide=[world.home],
        programs=[world.home / "builds"],
    )
    done = subprocess.run(argv, env=world.env, capture_output=True, encoding="utf-8", check=True)
    assert sorted(done.stdout.split()) == ["./builds/cli", "./project/made"]
    assert Path(world.project, "made").read_text() == "work\n"


def test_it_all_works_without_privileges(world):
    """As root, run a sample of these tests again as a user who has no capabilities."""
    if os.geteuid() != 0:
        pytest.skip("every other test has run without privileges")
    user = ["bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL"]
    user += ["--dev-bind", "/", "/"]
    sample = "copy_on_write or masked or socket or every_kind or too_deep or read_only"
    files = [__file__, str(Path(__file__).with_name("test_land.py"))]
    tests = [sys.executable, "-m", "pytest", "-k", sample, f"--basetemp={world.root}/again", *files]
    done = subprocess.run([*user, *tests], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
