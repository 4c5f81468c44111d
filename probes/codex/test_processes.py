import subprocess
import threading

import pytest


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
