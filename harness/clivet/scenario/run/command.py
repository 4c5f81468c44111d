"""The command of a `run` step."""

import subprocess
import tempfile
from contextlib import suppress

import psutil

from clivet.errors import ClivetError
from clivet.scenario.language.schema import Run
from clivet_runtime import sessions
from clivet_runtime.system import paths
lazy from clivet.lab import Lab

_GRACE_SECS = 3


class Command:
    def __init__(self, run: Run, lab: Lab) -> None:
        self.name = run.name
        self.stopped = False
        """Whether it was ended from outside, so that its exit code says nothing."""
        self._lab = lab
        self._older = set(self._sessions())
        self._newer: list[tuple[str, str]] | None = None
        self._requests = slice(len(lab.model.requests), None)
        # Files, not pipes: a child that the command leaves behind would keep a pipe open.
        folder = tempfile.mkdtemp(prefix="run-", dir=lab.root)
        self._stdout, self._stderr = lab.root / folder / "stdout", lab.root / folder / "stderr"
        program, *arguments = run.argv
        local = lab.path(program)
        found = str(local) if "/" in program else paths.find_program(program, lab.env)
        if found is None:
            raise ClivetError(f"{program} is not on the lab's PATH; list it under needs")
        if program in lab.builds:
            lab.note_start(program)
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            try:
                self._process = subprocess.Popen(
                    lab.confined([found, *arguments]),
                    cwd=lab.workspace,
                    env=lab.env,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                    preexec_fn=lab.mark_child,
                )
            except (OSError, ValueError) as error:
                raise ClivetError(f"{program} cannot be run: {error}") from None

    @property
    def exit(self) -> int | None:
        return self._process.poll()

    @property
    def stdout(self) -> str:
        return self._stdout.read_bytes().decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self._stderr.read_bytes().decode(errors="replace")

    @property
    def saw_requests(self) -> bool:
        """Whether any session asked the model while it ran."""
        return any(each.kind == "main" for each in self._lab.model.requests[self._requests])

    def wait(self, seconds: float) -> None:
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            said = f"; the end of its stderr: {self.stderr[-400:]}" if self.stderr else ""
            raise TimeoutError(f"the command {self.name} to exit{said}") from None
        if self._newer is None:
            self._newer = self.new_sessions()
            self._requests = slice(self._requests.start, len(self._lab.model.requests))

    def stop(self) -> None:
        if self.exit is not None:
            return
        self.stopped = True
        with suppress(psutil.Error):
            family = psutil.Process(self._process.pid).children(recursive=True)
            self._process.terminate()
            for process in family:
                with suppress(psutil.Error):
                    process.terminate()
        try:
            self._process.wait(_GRACE_SECS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def new_sessions(self) -> list[tuple[str, str]]:
        """The CLI and id of each session that appeared while the command ran, oldest first."""
        if self._newer is not None:
            return self._newer
        return [session for session in reversed(self._sessions()) if session not in self._older]

    def _sessions(self) -> list[tuple[str, str]]:
        homes = [sessions.home(cli, self._lab.env) for cli in self._lab.builds]
        return [(session.cli, session.id) for home in homes for session in home.sessions()]
