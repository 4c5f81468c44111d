"""What only Windows has: access lists, restricted tokens and the host's job."""

import asyncio
import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from clivet_runtime.system import ipc, paths
from tests.system.helpers import ENV, ON_WINE, living, popen, processes_in, python, survivors
from tests.system.test_detach import STARTER, STAY
from tests.system.test_ipc import CLIENT, SERVER, serving

if sys.platform != "win32":
    pytest.skip("needs Windows", allow_module_level=True)

import win32api
import win32event
import win32job
import win32process
import win32security

from clivet_runtime.system.windows import channel, listener, tokens

OURS = tokens.token_of(os.getpid())
WRITE_RESTRICTED = 0x8
ADD_INSTANCE = """
import sys, win32pipe
try:
    win32pipe.CreateNamedPipe(sys.argv[1], win32pipe.PIPE_ACCESS_DUPLEX, 0, 255, 1, 1, 0, None)
except win32pipe.error as error:
    print(error.winerror)
"""


def pipe_name(home):
    return Path(ipc.address(home)).read_text(encoding="ascii")


def entries(descriptor):
    acl = descriptor.GetSecurityDescriptorDacl()
    aces = [acl.GetAce(index) for index in range(acl.GetAceCount())]
    return {win32security.ConvertSidToStringSid(sid): mask for _, mask, sid in aces}


def run_restricted(code, argument, output):
    """Run Python as a sandbox does: it may write only where its logon, or everyone, may."""
    ours = win32security.OpenProcessToken(
        win32api.GetCurrentProcess(), win32security.TOKEN_ALL_ACCESS
    )
    sids = [win32security.ConvertStringSidToSid(sid) for sid in (OURS.logon, "S-1-1-0")]
    token = win32security.CreateRestrictedToken(
        ours, WRITE_RESTRICTED, None, None, [(sid, 0) for sid in sids]
    )
    acl = win32security.ACL()
    acl.AddAccessAllowedAce(win32security.ACL_REVISION, 0x10000000, sids[0])  # GENERIC_ALL
    win32security.SetTokenInformation(token, win32security.TokenDefaultDacl, acl)
    with output.open("wb") as file:
        import msvcrt

        startup = win32process.STARTUPINFO()
        startup.dwFlags = win32process.STARTF_USESTDHANDLES
        startup.hStdOutput = startup.hStdError = handle = msvcrt.get_osfhandle(file.fileno())
        os.set_handle_inheritable(handle, True)
        line = subprocess.list2cmdline(python(code, argument))
        process, *_ = win32process.CreateProcessAsUser(
            token, None, line, None, None, True, 0, ENV, None, startup
        )
    win32event.WaitForSingleObject(process, win32event.INFINITE)
    return output.read_text(encoding="utf-8").split()


def test_the_pipe_admits_our_logon_and_lets_only_our_user_serve():
    with listener._instance(rf"\\.\pipe\test-{os.getpid()}", first=True) as pipe:
        descriptor = win32security.GetKernelObjectSecurity(
            pipe.handle, win32security.DACL_SECURITY_INFORMATION
        )
    assert entries(descriptor) == {OURS.logon: 0x12019B, OURS.user: 0x4}


def test_a_private_directory_admits_only_our_user_and_the_system(tmp_path):
    paths.private_dir(tmp_path / "a" / "b")
    descriptor = win32security.GetFileSecurity(
        str(tmp_path / "a" / "b"), win32security.DACL_SECURITY_INFORMATION
    )
    assert set(entries(descriptor)) == {OURS.user, "S-1-5-18"}


def test_each_daemon_has_a_new_pipe_name(tmp_path):
    with serving(tmp_path):
        first = pipe_name(tmp_path)
    with serving(tmp_path):
        assert pipe_name(tmp_path) != first


@pytest.mark.parametrize(
    "change", [{"user": "S-1-5-21-1-2-3-4"}, {"restricted": True}, {"integrity": 0x1000}], ids=str
)
def test_a_client_refuses_a_server_that_is_less_than_itself(tmp_path, monkeypatch, change):
    with popen(python(SERVER, tmp_path)) as started:
        server = int(started.stdout.readline())
        monkeypatch.setattr(
            tokens, "token_of", lambda pid: OURS._replace(**change) if pid == server else OURS
        )
        with pytest.raises(PermissionError, match=f"process {server}, which is sandboxed"):
            ipc.connect(tmp_path)


@pytest.mark.parametrize(
    ("change", "seen"),
    [
        ({"user": "S-1-5-21-1-2-3-4"}, []),
        ({"restricted": True}, [b"True"]),
        ({"integrity": 0x1000}, [b"True"]),
    ],
    ids=str,
)
def test_a_server_judges_a_client_by_its_token(tmp_path, monkeypatch, change, seen):
    with serving(tmp_path):
        monkeypatch.setattr(
            tokens, "token_of", lambda pid: OURS if pid == os.getpid() else OURS._replace(**change)
        )
        with popen(python(CLIENT, tmp_path)) as client:
            assert client.stdout.read().split()[2:] == seen


@pytest.mark.skipif(ON_WINE, reason="Wine cannot restrict a token")
def test_a_restricted_process_connects_but_cannot_serve(tmp_path):
    with serving(tmp_path):
        assert run_restricted(CLIENT, tmp_path, tmp_path / "out")[2] == "True"
        assert run_restricted(ADD_INSTANCE, pipe_name(tmp_path), tmp_path / "out") == ["5"]


@pytest.mark.parametrize("may_leave", [True, False])
def test_a_daemon_outlives_a_job_that_lets_it_leave(tmp_path, may_leave):
    job = win32job.CreateJobObject(None, "")
    kind = win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (
        win32job.JOB_OBJECT_LIMIT_BREAKAWAY_OK if may_leave else 0
    )
    win32job.SetInformationJobObject(job, kind, limits)
    with popen(python(STARTER, *python(STAY, tmp_path / "log")), creationflags=0x4) as host:
        win32job.AssignProcessToJobObject(job, win32api.OpenProcess(0x0101, False, host.pid))
        processes_in(str(host.pid))[0].resume()
        starter, daemon = processes_in(host.stdout.readline())
        job.Close()
        assert survivors([starter] if may_leave else [starter, daemon]) == []
    if may_leave:
        assert living([daemon])
        daemon.kill()


def test_python_still_has_the_private_names_that_have_no_public_equal():
    with contextlib.closing(asyncio.ProactorEventLoop()) as loop:
        assert callable(loop._proactor.accept_pipe), "mend system/windows/proactor.py"
        assert callable(loop._make_duplex_pipe_transport), "mend system/windows/proactor.py"
    assert os.path.isfile(sys._base_executable), "mend system/windows/detach.py"
    assert hasattr(channel._winapi, "Overlapped"), "mend system/windows/channel.py"
