"""One request to the daemon, which is started if need be.

The daemon greets with its version, the client sends one request, and each answer is a line that
holds `reply` or `error`. The bytes of any attached files follow the request.
No greeting means that the request was not seen, so trying again is safe.
"""

import json
import os
import sys
lazy from collections.abc import Mapping, Sequence
lazy from threading import Event
lazy from typing import Any

from clivet_runtime import __version__
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.system import ipc
lazy from clivet_runtime.system import detach, locks, paths
lazy from clivet_runtime.system.locks import Lock

MAX_LINE_BYTES = 16 * 1024 * 1024
TOO_LONG = "the text is over the limit of 16 MiB; put it in a file and name that file in the text"
MAX_ATTACHED_BYTES = 20 * 1024 * 1024
DAEMON_LOCK = "daemon.lock"
START_SECS = 30
_GREETING_SECS = 60
_EXIT_SECS = 30
_ABANDON_SECS = 0.1
# These commands mean the same to every version.
_ANY_VERSION = ("daemon_status", "daemon_stop")


class NotRunning(DispatchError):
    """There is no daemon, or it went away."""


class Connection:
    """Another thread ends the wait for an answer by setting `abandoned`."""

    def __init__(
        self,
        home: str,
        request: Mapping[str, Any],
        files: Sequence[tuple[str, bytes]] = (),
        *,
        start: bool,
        abandoned: Event | None = None,
    ) -> None:
        self._home = home
        self._abandoned = abandoned
        line = _encode({**request, "files": [(name, len(data)) for name, data in files]})
        if len(line) > MAX_LINE_BYTES:
            raise UsageError(TOO_LONG)
        version = self._connect()
        if version not in (None, __version__) and request["command"] not in _ANY_VERSION:
            with self:
                self._retire(version, start)
            version = None
        if version is None and start:
            version = self._start(request["env"])
        if version is None:
            raise NotRunning("the daemon is not running")
        self._send(b"".join([line, *(data for _, data in files)]))

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *_: object) -> None:
        self._link.close()

    def receive(self) -> Any:
        if not (line := self._readline()):
            raise NotRunning(
                "the daemon stopped before it answered; `dispatch status` shows what it had saved"
            )
        answer = json.loads(line)
        if "error" in answer:
            raise (UsageError if answer.get("usage") else DispatchError)(answer["error"])
        return answer["reply"]

    def confirm(self) -> None:
        """Say that the reply has been written out, and wait until that is on record."""
        self._send(b"true\n")
        self.receive()

    def leave(self) -> None:
        """Give the request up, and wait until the daemon has undone what depended on us."""
        try:
            self._link.send(b"false\n")
        except OSError:
            return
        while self._link.readline(_EXIT_SECS):
            pass

    def wait_for_exit(self) -> None:
        with Lock(os.path.join(self._home, DAEMON_LOCK), _EXIT_SECS):
            pass

    def _readline(self) -> bytes:
        if self._abandoned is None:
            return self._link.readline()
        while not self._abandoned.is_set():
            try:
                return self._link.readline(_ABANDON_SECS)
            except TimeoutError:
                continue
        raise DispatchError("the call was cancelled")

    def _send(self, line: bytes) -> None:
        try:
            self._link.send(line)
        except ConnectionError:
            self._link.close()
            raise NotRunning("the daemon stopped before it had the request; try again") from None

    def _connect(self) -> str | None:
        """The version of the daemon that answered, if one did."""
        try:
            link = ipc.connect(self._home)
        except PermissionError as error:
            raise DispatchError(
                f"cannot reach the daemon of {self._home} ({error.strerror or error}); if this "
                "command runs in a sandbox, run it outside or allow Unix sockets there"
            ) from None
        except NotADirectoryError:
            raise DispatchError(f"{self._home} is not a directory; check DISPATCH_HOME") from None
        if link is None:
            return None
        try:
            greeting = link.readline(_GREETING_SECS)
        except TimeoutError:
            link.close()
            raise DispatchError(
                f"the daemon does not answer; see {self._home}/daemon.log"
            ) from None
        if not greeting:
            link.close()
            return None
        self._link = link
        return str(json.loads(greeting)["version"])

    def _retire(self, version: str | None, start: bool) -> None:
        mismatch = f"the daemon is version {version} and this command is {__version__}"
        if not start:
            raise DispatchError(f"{mismatch}; run `dispatch daemon stop`")
        self._send(_encode({"command": "daemon_stop", "args": {}, "caller": None, "env": {}}))
        try:
            self.receive()
        except DispatchError as refusal:
            raise DispatchError(f"{mismatch}, and it cannot be replaced: {refusal}") from None

    def _start(self, env: Mapping[str, str]) -> str | None:
        argv = [sys.executable, "-P", "-m", "clivet_runtime.daemon", self._home]
        try:
            paths.private_dir(self._home)
            with locks.Lock(os.path.join(self._home, "start.lock"), START_SECS):
                if version := self._connect():
                    return version
                printed = detach.start(argv, env, START_SECS)
        except OSError as error:
            # Another client may have held the lock for the whole of a slow start.
            printed = str(error) or f"it took over {START_SECS} s"
        if version := self._connect():
            return version
        cause = (
            printed.strip().rpartition("\n")[2].removeprefix("dispatch: ") or "see its daemon.log"
        )
        raise DispatchError(f"cannot start the daemon of {self._home}: {cause}")


def _encode(request: Mapping[str, Any]) -> bytes:
    # An undecodable byte in the environment is a lone surrogate here, which needs an escape.
    return json.dumps(request, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
