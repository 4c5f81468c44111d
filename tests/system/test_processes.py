import asyncio
import json
import os
import signal
import sys

import psutil
import pytest

from clivet_runtime.errors import DispatchError
from clivet_runtime.system import processes
from clivet_runtime.system import tree as trees
from tests.system.helpers import (
    ENV,
    ESCAPE,
    TRACEABLE,
    WAYS,
    linux_only,
    living,
    popen,
    posix_only,
    processes_in,
    python,
    survivors,
)

OWNER = """
import asyncio, os, sys
from clivet_runtime.system import processes

async def main():
    tree = await processes.start(sys.argv[2:], ".", os.environ, records=sys.argv[1])
    print(os.getpid(), (await tree.stdout.readline()).decode().strip(), flush=True)
    await tree.wait()

asyncio.run(main())
"""


async def escaping(ways=WAYS, **options):
    tree = await processes.start([*ESCAPE, *ways], ".", ENV, **options)
    members = processes_in(await tree.stdout.readline())
    assert len(living(members)) == len(ways) + 1
    return tree, members


def test_a_program_gets_its_arguments_directory_environment_and_input(tmp_path):
    report = (
        "import json, os, sys;"
        "env = [os.environ.get(name) for name in ('GIVEN', 'PYTEST_VERSION')];"
        "print(json.dumps([sys.argv[1:], os.getcwd(), *env]));"
        "sys.stderr.buffer.write(sys.stdin.buffer.readline()); sys.exit(7)"
    )
    words = ["", "two words", 'a"b & %PATH% $HOME \\', "日本語\n🙂"]
    line = b"x" * (2 << 20) + b"\n"

    async def main():
        tree = await processes.start(python(report, *words), tmp_path, ENV | {"GIVEN": "é=1"})
        assert tree.returncode is None
        tree.stdin.write(line)
        assert await tree.wait() == tree.returncode == await tree.stop() == 7
        assert json.loads(await tree.stdout.read()) == [words, str(tmp_path), "é=1", None]
        assert await tree.stderr.readline() == line

    asyncio.run(main())


def test_stop_ends_every_descendant():
    async def main():
        tree, members = await escaping()
        await tree.stop(0.05)
        assert living(members) == []

    asyncio.run(main())


@linux_only
@pytest.mark.parametrize("stopped", [True, False])
def test_the_keeper_of_macos_ends_what_it_can_trace(monkeypatch, stopped):
    from clivet_runtime.system.posix import reserve

    as_on_macos = f"import psutil, sys; sys.platform = 'darwin'; {reserve._MAIN}"
    monkeypatch.setattr(reserve, "_MAIN", as_on_macos)
    monkeypatch.setattr(reserve, "_PYTHON", [sys.executable, "-P"])

    async def main():
        tree, members = await escaping(TRACEABLE if stopped else ["plain", "session", "blank"])
        assert members[1].ppid() != members[0].ppid()  # The keeper has adopted nothing.
        tree.stdin.write(b"" if stopped else b"\n")
        await (tree.stop(0.05) if stopped else tree.wait())
        assert living(members) == []

    asyncio.run(main())


def test_a_tree_ends_with_its_program(tmp_path):
    async def main():
        tree, members = await escaping(["plain", "session"], records=tmp_path)
        tree.stdin.write(b"\n")
        assert await tree.wait() == 0
        assert living(members) == []
        assert list(tmp_path.iterdir()) == []

    asyncio.run(main())


def test_stop_leaves_another_tree_alone():
    async def main():
        (first, _), (second, members) = await escaping(["plain"]), await escaping(["plain"])
        await first.stop(0)
        assert living(members) == members
        await second.stop(0)

    asyncio.run(main())


def test_a_program_gets_its_grace_to_clean_up():
    tidy = (
        "import signal, sys; signal.signal(signal.SIGTERM, lambda *_: sys.exit(5));"
        "print(flush=True); sys.stdin.read(); sys.exit(5)"
    )

    async def main():
        tree = await processes.start(python(tidy), ".", ENV)
        await tree.stdout.readline()
        assert await tree.stop(60) == 5

    asyncio.run(main())


@posix_only
def test_a_lingering_program_is_killed_while_its_child_cleans_up():
    tidy = "trap '' TERM; echo ready; read -r _ <&3; echo tidied"

    async def main():
        argv = ["sh", "-c", 'exec 3<&0; sh -c "$0" & trap "" TERM; echo ready; wait', tidy]
        tree = await processes.start(argv, ".", ENV)
        assert [await tree.stdout.readline() for _ in range(2)] == [b"ready\n"] * 2
        program = psutil.Process(tree.pid)
        stopping = asyncio.create_task(tree.stop(600, program_grace=0.01))
        assert await asyncio.to_thread(survivors, [program]) == []
        tree.stdin.write(b"\n")
        assert await stopping == -signal.SIGKILL
        assert await tree.stdout.read() == b"tidied\n"

    asyncio.run(main())


@posix_only
def test_a_program_with_less_grace_ends_before_its_helper_is_asked_to():
    helper = "trap 'echo helper; exit' TERM; echo ready; read -r _ <&3"
    program = "trap 'echo asked; read -r _ <&4; echo program; exit' TERM; echo ready; wait"

    async def main():
        # Only the program reads the input. The helper waits on a pipe that stays open.
        script = f'exec 4<&0; sleep 600 | sh -c "exec 3<&0; $0" & {program}'
        tree = await processes.start(["sh", "-c", script, helper], ".", ENV)
        assert [await tree.stdout.readline() for _ in range(2)] == [b"ready\n"] * 2
        below = psutil.Process(tree.pid).children()
        stopping = asyncio.create_task(tree.stop(600, program_grace=300))
        assert await tree.stdout.readline() == b"asked\n"
        assert len(living(below)) == 2
        tree.stdin.write(b"\n")
        await stopping
        assert (await tree.stdout.read()).startswith(b"program\n")
        assert living(below) == []

    asyncio.run(main())


def test_nothing_survives_the_death_of_the_owner(tmp_path):
    with popen(python(OWNER, tmp_path, *ESCAPE, *WAYS)) as started:
        owner, *members = processes_in(started.stdout.readline())
        owner.kill()
    assert len(members) == len(WAYS) + 1
    assert survivors(members) == []


def test_nothing_survives_the_end_of_the_event_loop():
    _, members = asyncio.run(escaping())
    assert survivors(members) == []


@posix_only
def test_sweep_ends_a_tree_whose_owner_and_keeper_were_both_killed(tmp_path):
    with popen(python(OWNER, tmp_path, *ESCAPE, *TRACEABLE)) as started:
        owner, *members = processes_in(started.stdout.readline())
        keeper = members[0].parent()
        owner.suspend()
        keeper.kill()
        owner.kill()
    assert living(members[1:]) == members[1:]
    with popen(
        python("input()"), env=ENV | {"DISPATCH_TREE": "other"}, start_new_session=True
    ) as other:
        processes.sweep(tmp_path)
        assert other.poll() is None
        other.communicate(b"\n")
    assert living(members) == []
    assert list(tmp_path.iterdir()) == []


def test_sweep_needs_no_records(tmp_path):
    processes.sweep(tmp_path / "none")
    assert list(tmp_path.iterdir()) == []


@posix_only
def test_a_tree_ends_when_its_keeper_is_killed():
    async def main():
        tree, members = await escaping(TRACEABLE)
        members[0].parent().kill()
        assert await tree.wait() == -signal.SIGKILL
        assert living(members) == []

    asyncio.run(main())


@linux_only
def test_a_tree_that_keeps_forking_is_ended():
    unique = f"600.{os.getpid()}"
    hydra = f"trap '' TERM; echo; while :; do (setsid env -i sleep {unique} &); done"

    async def main():
        tree = await processes.start(["sh", "-c", hydra], ".", ENV)
        await tree.stdout.readline()
        await tree.stop(0.1)
        assert [
            p for p in psutil.process_iter(["cmdline"]) if unique in (p.info["cmdline"] or ())
        ] == []

    asyncio.run(main())


@linux_only
def test_a_program_starts_clean():
    async def main():
        look = "grep -E 'SigIgn|SigBlk' /proc/self/status; ls /proc/$$/fd; read -r _"
        tree = await processes.start(["sh", "-c", look], ".", ENV)
        assert os.getsid(tree.pid) == tree.pid
        tree.stdin.close()
        _, blocked, _, ignored, *descriptors = (await tree.stdout.read()).split()
        standard = (1 << 31) - 1  # The C library keeps the next two signals for itself.
        assert (int(blocked, 16), int(ignored, 16) & standard) == (0, 0)
        assert descriptors == [b"0", b"1", b"2"]
        await tree.wait()

    asyncio.run(main())


@posix_only
def test_the_owner_is_not_held_to_a_low_limit_of_open_files_but_the_program_is():
    crowd = """
import asyncio, os, resource
from clivet_runtime.system import processes

async def main():
    argv = ["sh", "-c", "ulimit -n; cat"]
    trees = [await processes.start(argv, ".", os.environ) for _ in range(9)]
    print(*{int(await tree.stdout.readline()) for tree in trees})

resource.setrlimit(resource.RLIMIT_NOFILE, (24, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
asyncio.run(main())
"""
    with popen(python(crowd)) as owner:
        assert owner.stdout.read() == b"24\n"


@posix_only
def test_a_stop_that_fails_says_so(monkeypatch):
    monkeypatch.setattr(trees, "KILL_SECS", 0.05)

    async def main():
        tree, members = await escaping(["plain"])
        keeper = members[0].parent()
        keeper.suspend()
        with pytest.raises(DispatchError, match=f"process {tree.pid} .* cannot be killed"):
            await tree.stop(0)
        keeper.resume()
        await tree.wait()

    asyncio.run(main())


@pytest.mark.parametrize(
    ("argv", "cwd"),
    [(["no-such-program"], "."), (["./missing"], "."), ([sys.executable], "missing")],
)
def test_a_failed_start_is_an_os_error_and_leaves_nothing(tmp_path, argv, cwd):
    before = psutil.Process().children()
    with pytest.raises((FileNotFoundError, NotADirectoryError)):
        asyncio.run(processes.start(argv, tmp_path / cwd, ENV, records=tmp_path))
    assert set(living(psutil.Process().children())) <= set(before)
    assert list(tmp_path.iterdir()) == []


def test_a_null_byte_is_an_os_error():
    with pytest.raises(OSError, match="null byte"):
        asyncio.run(processes.start([sys.executable, "a\0b"], ".", ENV))


@posix_only
@pytest.mark.parametrize("steps", range(1, 10))
def test_a_start_that_is_cancelled_leaves_nothing(tmp_path, steps):
    async def main():
        starting = asyncio.create_task(
            processes.start(["sleep", "600"], ".", ENV, records=tmp_path)
        )
        for _ in range(steps):
            await asyncio.sleep(0)
        if not starting.cancel():
            await starting.result().stop(0)
        await asyncio.wait([starting])

    before = psutil.Process().children()
    asyncio.run(main())
    assert set(psutil.Process().children()) <= set(before)
    assert list(tmp_path.iterdir()) == []
