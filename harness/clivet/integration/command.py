"""Runs a user's command in a lab, and says how it went."""

import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from clivet.integration.agent_lab import AgentLab

TIMED_OUT, NOT_RUNNABLE, NOT_FOUND = 124, 126, 127

_GRACE_SECS = 3


@dataclass
class Ending:
    code: int
    """The command's own, unless that is 0 and there is a fault."""
    requests: int = 0
    faults: list[str] = field(default_factory=list)
    """Why the code says nothing about this version of the CLI."""

    ran: bool = True

    @property
    def summary(self) -> str:
        if self.faults:
            return f"error: {self.faults[0]}"
        verdict = f"failed with exit code {self.code}" if self.code else "passed"
        return f"{verdict}, {self.requests or 'no'} model request{'s' * (self.requests != 1)}"


def run(
    lab: AgentLab,
    argv: Sequence[str],
    timeout: float | None,
    output: IO[bytes] | None = None,
    judged: bool = True,
) -> Ending:
    """The command shares our terminal, unless `output` is to take what it prints."""
    try:
        process = lab.start(
            argv,
            stdin=subprocess.DEVNULL if output else None,
            stdout=output,
            stderr=output,
        )
    except OSError as error:
        if isinstance(error, FileNotFoundError):
            return Ending(NOT_FOUND, faults=[f"there is no command {argv[0]}"], ran=False)
        return Ending(
            NOT_RUNNABLE, faults=[f"{argv[0]} cannot be run: {error.strerror}"], ran=False
        )
    try:
        code = _wait(process, timeout)
    finally:
        _stop(process)
    if not judged:
        return Ending(code or 0)
    faults = lab.faults()
    if code is None:
        code = TIMED_OUT
        faults.append(f"the command still ran after {timeout:g} s; --timeout gives it longer")
    elif left := lab.leftovers():
        faults.append(f"the command left processes behind, which were ended: {'; '.join(left)}")
    if not lab.started:
        faults.append(f"the command never started {lab.build}, which is {lab.cli} on its PATH")
    code = 128 - code if code < 0 else code
    return Ending(code or int(bool(faults)), len(lab.requests), faults)


def _wait(process: subprocess.Popen[bytes], timeout: float | None) -> int | None:
    with suppress(subprocess.TimeoutExpired):
        return process.wait(timeout)
    return None


def _stop(process: subprocess.Popen[bytes]) -> None:
    """The lab ends whatever it started."""
    process.send_signal(signal.SIGTERM)
    if _wait(process, _GRACE_SECS) is None:
        process.kill()
        process.wait()
