"""The ready gate: a CLI's start hook calls back, to say that a prompt may be typed."""

import contextlib
import hmac
import json
import secrets
import shlex
import shutil
import socket
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PORT_VARIABLE = "CLIVET_READY_PORT"
TOKEN_VARIABLE = "CLIVET_READY_TOKEN_FILE"
_SCRIPT = "clivet-ready.py"
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)


class ReadyGate:
    """Keeps its files in `folder`, which the CLI must be able to read."""

    def __init__(self, folder: Path) -> None:
        self.token_file = folder / f"{secrets.token_hex(4)}.token"
        self._script = folder / _SCRIPT
        self.command = shlex.join([Path(sys.executable).as_posix(), "-IS", self._script.as_posix()])
        self._token: bytes | None = None
        self._listener: socket.socket | None = None

    def install(self, settings: Path) -> None:
        """Put our hook in place of any older one. If that fails, the preflight will say so."""
        with contextlib.suppress(*_UNREADABLE):
            for folder in (self._script.parent, settings.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._script.exists():
                shutil.copyfile(Path(__file__).with_name("hook.py"), self._script)
            document = _read(settings) if settings.exists() else {}
            groups = document.setdefault("hooks", {}).setdefault("SessionStart", [])
            ours = {"hooks": [{"type": "command", "command": self.command}]}
            if [group for group in groups if _SCRIPT in str(group)] != [ours]:
                groups[:] = [*(group for group in groups if _SCRIPT not in str(group)), ours]
                settings.write_text(json.dumps(document, indent=2), encoding="utf-8")

    def open(self) -> dict[str, str]:
        """Revoke the last token and listen for a new one. Returns the variables for the CLI."""
        self.close()
        token = secrets.token_hex(16).encode()
        try:
            self.token_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.token_file.touch(mode=0o600, exist_ok=False)
            self.token_file.write_bytes(token)
            self._listener = socket.create_server(("127.0.0.1", 0))
        except OSError:
            return {}
        self._token = token
        self._listener.setblocking(False)
        return self._variables()

    def preflight(self, settings: Path, env: Mapping[str, str]) -> str | None:
        """Why no callback is to be expected from a CLI that reads `settings` and has `env`."""
        if self._token is None:
            return "no token could be written"
        if not self._variables().items() <= env.items():
            return "the CLI is not given the gate's port"
        if not self._token_is_current():
            return "the token file does not hold the current token"
        with contextlib.suppress(*_UNREADABLE):
            document = _read(settings)
            if document.get("disableAllHooks"):
                return "the settings switch hooks off"
            hooks = (hook for group in document["hooks"]["SessionStart"] for hook in group["hooks"])
            if self._script.is_file() and self.command in (hook.get("command") for hook in hooks):
                return None
        return "the settings do not hold the current hook"

    def called(self) -> bool:
        """Whether a callback with the current token has come since the last look."""
        while self._listener and self._token:
            try:
                connection, _ = self._listener.accept()
            except BlockingIOError:
                break
            with connection, connection.makefile("rb") as lines, contextlib.suppress(OSError):
                connection.settimeout(1)
                if hmac.compare_digest(lines.readline(256), self._token + b"\n"):
                    return True
        return False

    def close(self) -> None:
        if self._listener:
            self._listener.close()
        self._listener = self._token = None
        with contextlib.suppress(OSError):
            self.token_file.unlink()

    def _variables(self) -> dict[str, str]:
        assert self._listener
        port = self._listener.getsockname()[1]
        return {PORT_VARIABLE: str(port), TOKEN_VARIABLE: str(self.token_file)}

    def _token_is_current(self) -> bool:
        with contextlib.suppress(OSError):
            return self.token_file.is_file() and self.token_file.read_bytes() == self._token
        return False


def _read(settings: Path) -> Any:
    return json.loads(settings.read_text(encoding="utf-8-sig"))
