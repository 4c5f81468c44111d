import os
import sys

import psutil
import pytest

from clivet_runtime.system import ancestry, detach
from clivet_runtime.system.locks import Lock
from tests.system.helpers import (
    ENV,
    PATIENCE,
    living,
    popen,
    posix_only,
    processes_in,
    python,
    survivors,
)

STAY = """
import os, sys, time
from clivet_runtime.system import detach
print(os.getpid())
detach.ready(sys.argv[1])
time.sleep(600)
"""
STARTER = """
import os, sys
from clivet_runtime.system import detach
print(os.getpid(), detach.start(sys.argv[1:], os.environ, 60), flush=True)
sys.stdin.read()
"""


def test_a_started_process_outlives_its_starter_and_holds_none_of_its_pipes(tmp_path):
    with popen(python(STARTER, *python(STAY, tmp_path / "log"))) as host:
        starter, started = processes_in(host.stdout.readline())
        try:
            if sys.platform != "win32":
                assert started not in starter.children(recursive=True)
                assert os.getsid(started.pid) != os.getsid(starter.pid)
            starter.kill()
            assert host.stdout.read() == b""
            assert living([started])
        finally:
            started.kill()


@posix_only
def test_a_descriptor_that_the_starter_inherited_is_not_passed_on(tmp_path):
    ours, theirs = os.pipe()
    with popen(python(STARTER, *python(STAY, tmp_path / "log")), pass_fds=[theirs]) as host:
        os.close(theirs)
        _, started = processes_in(host.stdout.readline())
    with open(ours, "rb") as pipe:
        assert pipe.read() == b""
    started.kill()


def test_a_process_that_fails_to_come_up_is_heard():
    assert detach.start(python("raise SystemExit('damaged')"), ENV, PATIENCE) == "damaged"


def test_output_after_ready_goes_to_the_log(tmp_path):
    code = (
        "import sys; from clivet_runtime.system import detach, locks;"
        "locks.Lock(sys.argv[2]).acquire(); detach.ready(sys.argv[1]); raise SystemExit('later')"
    )
    assert detach.start(python(code, tmp_path / "log", tmp_path / "lock"), ENV, PATIENCE) == ""
    with Lock(tmp_path / "lock", PATIENCE):
        assert (tmp_path / "log").read_text(encoding="utf-8") == "later\n"


def test_a_process_that_hangs_is_a_timeout(tmp_path):
    code = "import sys, clivet_runtime.system.locks as l; l.Lock(sys.argv[1], 60).acquire()"
    with Lock(tmp_path / "lock"), pytest.raises(TimeoutError, match="not ready"):
        detach.start(python(code, tmp_path / "lock"), ENV, 0.05)


def test_a_lock_excludes_others_until_its_holder_dies(tmp_path):
    code = (
        "import os, sys; from clivet_runtime.system.locks import Lock;"
        "Lock(sys.argv[1]).acquire(); print(os.getpid(), flush=True); input()"
    )
    with popen(python(code, tmp_path / "lock")) as started:
        holder = processes_in(started.stdout.readline())
        with pytest.raises(TimeoutError, match="another process holds"):
            Lock(tmp_path / "lock", 0.02).acquire()
        holder[0].kill()
    assert survivors(holder) == []
    for _ in range(2):
        with Lock(tmp_path / "lock", PATIENCE), pytest.raises(TimeoutError):
            Lock(tmp_path / "lock").acquire()


def test_ancestors_come_nearest_first():
    with popen(python("import os; print(os.getpid(), flush=True); input()")) as started:
        chain = list(ancestry.ancestors(int(started.stdout.readline())))
        started.communicate(b"\n")
    pids = [ancestor.pid for ancestor in chain]
    ours = pids.index(os.getpid())
    assert pids[ours + 1 :] == [parent.pid for parent in psutil.Process().parents()]
    assert list(chain[ours].argv) == psutil.Process().cmdline()
    assert chain[ours].name.startswith("py")


def test_an_unknown_process_has_no_ancestors():
    assert list(ancestry.ancestors(0)) == list(ancestry.ancestors(2**31 - 4)) == []
