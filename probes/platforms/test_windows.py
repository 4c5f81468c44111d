"""Claims about Windows. Elsewhere their cells are `not-run`."""

import shlex
import sys
from pathlib import Path

import psutil
import pytest

from clivet.model import Rule, Shell
from clivet_runtime.system import ipc

PYTHON = Path(sys.base_prefix, "python.exe").as_posix()
PRINT_MODE = {
    "claude": ["--permission-mode", "bypassPermissions", "-p"],
    "codex": ["exec", "--sandbox", "danger-full-access"],
    "grok": ["--always-approve", "-p"],
}
ADD_INSTANCE = """
import _winapi, pathlib
name = pathlib.Path("pipe.txt").read_text()
try:
    _winapi.CreateNamedPipe(name, _winapi.PIPE_ACCESS_DUPLEX, 0, 255, 1, 1, 0, 0)
    print("answer: added")
except PermissionError:
    print("answer: refused")
"""


def unelevated(raw, sandbox):
    return raw("-c", 'windows.sandbox="unelevated"', sandbox=sandbox)


def run_in(shell, codex, command):
    """Run a command in one of Windows' own shells, where a lab would choose Git Bash."""
    codex.lab.model.rules.append(Rule(Shell(command, arguments={"shell": shell}), when="invoke-it"))
    codex.turn("invoke-it")
    return [event.text for event in codex.log().events if event.kind == "tool_result"][-1]


@pytest.mark.claim(
    "codex-work-adds-ace",
    "The work tier adds an access-control entry to the directory.",
    clis=["codex"],
    topic="permissions",
    needs=["windows"],
    controls=[{"set": {"sandbox": "danger-full-access"}, "breaks": "added"}],
)
def test_work_adds_ace(lab, raw, check, sandbox="workspace-write"):
    before = set(lab.run("icacls", ".").stdout.split())
    said = run_in("cmd", unelevated(raw, sandbox), "echo hi > made.txt")
    check.given(lab.path("made.txt").exists(), f"the command wrote its file: {said}")
    after = set(lab.run("icacls", ".").stdout.split())
    check("added", after - before, "the directory's access list is as it was")


@pytest.mark.claim(
    "codex-sandbox-downgrade",
    "With no Windows sandbox set up, workspace-write silently becomes read-only.",
    clis=["codex"],
    topic="permissions",
    needs=["windows"],
    controls=[{"set": {"set_up": True}, "breaks": "read-only"}],
)
def test_sandbox_downgrade(raw, check, set_up=False):
    codex = unelevated(raw, "workspace-write") if set_up else raw(sandbox="workspace-write")
    given = codex.opened["sandbox"]["type"]
    check("read-only", given == "readOnly", f"the thread's sandbox is {given}")
    codex.turn("Hello.")
    warnings = codex.seen("warning", "configWarning", contains="read-only")
    check("silent", not warnings, f"Codex said so: {warnings}")


@pytest.mark.claim(
    "windows-exit-code",
    "Every non-zero exit code is reported as 1.",
    limits="This is PowerShell, Codex's default shell, with the codes 3 and 4.",
    clis=["codex"],
    topic="identity",
    needs=["windows", "powershell"],
    matrix={"code": ["3", "4"]},
    controls=[{"set": {"shell": "cmd"}, "breaks": "one"}],
)
def test_exit_code(lab, raw, check, code="3", shell="powershell"):
    lab.write("fail.cmd", f"@echo ran\r\n@exit /b {code}\r\n")
    codex = raw()
    said = run_in(shell, codex, r".\fail.cmd")
    check.given("ran" in said.split(), f"the command ran: {said}")
    reported = codex.seen("item/completed/commandExecution")[-1]["params"]["item"]["exitCode"]
    check("one", reported == 1, f"Codex reported {reported}")


@pytest.mark.claim(
    "windows-pipe-access",
    "The unelevated sandbox reaches the daemon's pipe.",
    limits="The elevated sandbox needs an administrator: see windows-pipe-access-elevated.",
    clis=["codex"],
    topic="identity",
    needs=["windows"],
    controls=[{"set": {"running": False}, "breaks": "reached"}],
)
def test_pipe_access(lab, raw, check, running=True):
    if running:
        lab.start_daemon()
    said = run_in("cmd", unelevated(raw, "workspace-write"), "dispatch daemon status")
    check("reached", ", pid " in said, f"no daemon answered the command: {said}")


@pytest.mark.claim(
    "windows-pipe-squat",
    "A sandboxed process cannot add an instance to the daemon's pipe, and still connects.",
    limits="The pipe's name is random, so no process can make it first.",
    clis=["codex"],
    topic="identity",
    needs=["windows"],
    controls=[{"set": {"sandbox": "danger-full-access"}, "breaks": "refused"}],
)
def test_pipe_squat(lab, raw, check, sandbox="workspace-write"):
    lab.start_daemon()
    lab.write("pipe.txt", Path(ipc.address(lab.env["DISPATCH_HOME"])).read_bytes())
    lab.write("add.py", ADD_INSTANCE)
    lab.write("try.cmd", f'@dispatch daemon status\r\n@"{PYTHON}" -IS add.py\r\n')
    said = run_in("cmd", unelevated(raw, sandbox), r".\try.cmd")
    check.given("answer:" in said, f"the command ran: {said}")
    check("refused", "answer: refused" in said, "the command added an instance")
    check("connects", ", pid " in said, f"no daemon answered the command: {said}")


@pytest.mark.claim(
    "windows-job-lifetime",
    "The daemon outlives its host, and closing a job ends the whole tree.",
    topic="identity",
    needs=["windows"],
    timeout=120,
    controls=[{"set": {"close": False}, "breaks": "tree-ended"}],
)
def test_job_lifetime(build, lab, check, deadline, close=True):
    gate = lab.gate("work")
    lab.write("task.txt", f"Please run `{gate.command}`.")
    spawn = shlex.join(["dispatch", "spawn", build.cli, "--tier", "full", "-f", "task.txt"])
    # Not through `raw`, whose own job would not let the daemon out.
    host = lab.run(lab.executable(build.cli), *PRINT_MODE[build.cli], f"Please run `{spawn}`.")
    check.given(host.returncode == 0, f"the host ran its turn: {host.stderr}")
    daemon = lab.client().daemon_status()
    check("outlives", daemon, "no daemon was left after the host had exited")
    gate.reach(deadline.left())
    if close:
        psutil.Process(daemon["pid"]).kill()  # Its jobs close with it.
        deadline.until(lambda: not gate.waiting, "the task's command to end")
    check("tree-ended", not gate.release(deadline.left()), "the task's command passed its gate")
