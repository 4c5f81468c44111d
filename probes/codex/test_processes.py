import os
import subprocess
import threading

import pytest

from clivet.errors import NotRun


@pytest.mark.claim(
    "codex-interrupt-spares-command",
    "An interrupted turn's command runs on, until `thread/backgroundTerminals/clean`.",
    clis=["codex"],
    topic="lifecycle",
    controls=[{"set": {"clean": True}, "breaks": "alive"}],
)
def test_interrupt_spares_command(raw, lab, check, clean=False):
    codex = raw()
    codex.hold()
    codex.interrupt()
    check.given(codex.finish()["params"]["turn"]["status"] == "interrupted", "it was interrupted")
    if clean:
        codex.call("thread/backgroundTerminals/clean", threadId=codex.session)
        codex.deadline.until(lambda: not lab.gate("work").waiting, "the end of the command")
    check("alive", lab.gate("work").release(), "the command was dead")


@pytest.mark.claim(
    "codex-exec-reads-stdin",
    "`codex exec` with a prompt argument reads its stdin to the end before it asks the model.",
    clis=["codex"],
    topic="lifecycle",
    limits="So a caller that leaves the pipe open waits for ever.",
    controls=[{"set": {"late": "  "}, "breaks": "waited"}],
)
def test_exec_reads_stdin(lab, model, check, deadline, late="plum-jam"):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    command = [lab.executable("codex"), "exec", "Hello."]
    with subprocess.Popen(command, cwd=lab.workspace, env=lab.env, **pipes) as codex:
        watchdog = threading.Timer(deadline.left(), codex.kill)
        watchdog.start()
        next((line for line in codex.stderr if b"stdin" in line), None)
        codex.communicate(late.encode())
        watchdog.cancel()
    check.given(model.requests, "the model was asked once the pipe was closed")
    check("waited", "plum-jam" in model.requests[0].text, "the request lacks the late input")


@pytest.mark.claim(
    "codex-lock-marks-work",
    "A thread's writer lock is fresh while the thread is working.",
    clis=["codex"],
    topic="logs",
    known=[
        {
            "cli": "codex",
            "fails": ["fresh"],
            "why": "The lock's time only marks when the thread was loaded.",
        }
    ],
)
def test_lock_marks_work(raw, lab, check):
    codex = raw()
    codex.turn("Hello.")
    lock = lab.path(f"~/.codex/thread-writer-locks/{codex.session}.lock")
    if not lock.exists():
        raise NotRun("this version has no writer lock")
    os.utime(lock, (0, 0))  # As if the thread had been loaded long ago.
    codex.hold()
    check("fresh", lock.stat().st_mtime > 0, "a running turn left the lock's time as it was")
