import asyncio
import contextlib
import os
import shutil
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from clivet_runtime.system import ipc, server
from tests.system.helpers import ENV, PATIENCE, linux_only, popen, posix_only, processes_in, python

CLIENT = """
import os, sys
from clivet_runtime.system import ipc
with ipc.connect(sys.argv[1]) as connection:
    print(os.getpid(), connection.readline().decode())
"""
SERVER = """
import asyncio, os, sys
from clivet_runtime.system import server

async def describe(reader, writer, peer):
    writer.write(f"{peer.pid} {peer.sandboxed}\\n".encode())
    await reader.read()

async def main():
    await server.serve(sys.argv[1], describe)
    print(os.getpid(), flush=True)
    await asyncio.to_thread(sys.stdin.read)

asyncio.run(main())
"""


async def describe_then_echo(reader, writer, peer):
    writer.write(f"{peer.pid} {peer.sandboxed}\n".encode())
    while (line := await reader.readline()) not in (b"", b"bye\n"):
        writer.write(line)
    writer.write(b"last\nhalf a li")


@contextlib.contextmanager
def serving(home):
    up, down = threading.Event(), threading.Event()

    async def main():
        listener = await server.serve(home, describe_then_echo)
        up.set()
        await asyncio.to_thread(down.wait)
        await listener.close()

    with ThreadPoolExecutor() as pool:
        running = pool.submit(asyncio.run, main())
        running.add_done_callback(lambda _: up.set())
        up.wait()
        try:
            yield
        finally:
            down.set()
            running.result()


def ask_from(wrapper, home):
    argv = [*wrapper, *python(CLIENT, home)]
    return subprocess.run(argv, env=ENV, capture_output=True, check=True).stdout.decode().split()


def test_lines_go_both_ways(tmp_path):
    large = os.urandom(1 << 20).hex().encode() + b"\n"
    with serving(tmp_path), ipc.connect(tmp_path) as connection:
        assert connection.readline() == f"{os.getpid()} False\n".encode()
        connection.send(b"one\r\n" + large + b"bye\n")
        assert [connection.readline() for _ in range(4)] == [b"one\r\n", large, b"last\n", b""]
        with pytest.raises(ConnectionError):
            connection.send(b"more\n")


def test_reading_goes_on_after_a_timeout(tmp_path):
    with serving(tmp_path), ipc.connect(tmp_path) as connection:
        connection.readline()
        with pytest.raises(TimeoutError):
            connection.readline(0.01)
        connection.send(b"late\n")
        assert connection.readline(PATIENCE) == b"late\n"


def test_many_clients_are_served_whatever_others_do(tmp_path):
    def talk(number):
        ipc.connect(tmp_path).close()
        with ipc.connect(tmp_path) as connection:
            connection.readline()
            connection.send(b"%d\n" % number)
            return int(connection.readline())

    with serving(tmp_path), ipc.connect(tmp_path), ThreadPoolExecutor(20) as pool:
        assert list(pool.map(talk, range(100))) == list(range(100))


def test_no_daemon_is_no_error(tmp_path):
    assert ipc.connect(tmp_path / "never used") is None
    with serving(tmp_path):
        assert ipc.connect(tmp_path / "another") is None
    assert ipc.connect(tmp_path) is None


def test_a_killed_server_is_replaced(tmp_path):
    with popen(python(SERVER, tmp_path)) as started:
        [process] = processes_in(started.stdout.readline())
        with ipc.connect(tmp_path) as connection:
            connection.readline()
            process.kill()
            assert connection.readline() == b""
    assert ipc.connect(tmp_path) is None
    with serving(tmp_path), ipc.connect(tmp_path) as connection:
        assert connection.readline()


def test_a_home_may_have_a_long_path(tmp_path):
    home = tmp_path / ("長" * 40) / ("x" * 60)
    with serving(home):
        pid, seen, sandboxed = ask_from([], home)
    assert (seen, sandboxed) == (pid, "False")


@posix_only
def test_the_socket_is_in_a_private_directory(tmp_path):
    folder = os.path.dirname(ipc.address(tmp_path))
    os.mkdir(folder, 0o777)
    with serving(tmp_path):
        assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700


@posix_only
@pytest.mark.parametrize("steps", range(5))
def test_a_connection_that_is_being_accepted_at_the_close_is_not_leaked(tmp_path, steps):
    async def main():
        handled = []

        async def handler(reader, writer, peer):
            handled.append(peer)

        listener = await server.serve(tmp_path, handler)
        with ipc.connect(tmp_path):
            for _ in range(steps):
                await asyncio.sleep(0)
            await listener.close()
        return handled

    assert len(asyncio.run(main())) == 1


@posix_only
def test_both_ends_refuse_another_user(tmp_path, monkeypatch):
    from clivet_runtime.system.posix import channel

    with serving(tmp_path):
        monkeypatch.setattr(channel, "peer_user", lambda _: os.geteuid() + 1)
        assert ask_from([], tmp_path)[1:] == []
        with pytest.raises(PermissionError, match="another user"):
            ipc.connect(tmp_path)


@linux_only
@pytest.mark.parametrize(
    "wrapper", ["bwrap --dev-bind / /", "unshare -rn", "setpriv --no-new-privs"]
)
def test_a_confined_client_is_recognised_on_linux(tmp_path, wrapper):
    words = wrapper.split()
    if (
        not shutil.which(words[0])
        or subprocess.run([*words, "true"], capture_output=True).returncode
    ):
        pytest.skip(f"{words[0]} does not work here")
    with open("/proc/self/status", encoding="utf-8") as status:
        if "NoNewPrivs:\t1" in status.read():
            pytest.skip("the tests themselves run with no_new_privs")
    with serving(tmp_path):
        assert ask_from(words, tmp_path)[2] == "True"
    if words[0] != "unshare":  # Namespaces alone do not show which side is the inside.
        with popen([*words, *python(SERVER, tmp_path)]) as confined:
            confined.stdout.readline()
            assert ask_from([], tmp_path)[2] == "False"


@pytest.mark.skipif(sys.platform != "darwin", reason="needs macOS")
def test_a_confined_client_is_recognised_on_macos(tmp_path):
    profile = '(version 1) (allow default) (deny file-write* (literal "/nowhere"))'
    with serving(tmp_path):
        assert ask_from(["sandbox-exec", "-p", profile], tmp_path)[2] == "True"


@posix_only
def test_the_client_imports_nothing_slow():
    code = (
        "import os, sys; before = set(sys.modules); import clivet_runtime.system.ipc;"
        "print(*(m for m in set(sys.modules) - before if not m.startswith('clivet_runtime')))"
    )
    imported = subprocess.run(python(code), capture_output=True, check=True).stdout.split()
    assert set(imported) <= {b"_socket", b"time"}
