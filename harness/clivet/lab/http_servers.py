"""The MCP servers that a lab runs over HTTP, each on a free loopback port."""

import contextlib
import socket
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil

from clivet.clis.base import McpServer
from clivet.errors import ClivetError
from clivet_runtime.system import paths

PORT = "$PORT"

_START_SECS = 60
_POLL_SECS = 0.01


class HttpServers:
    def __init__(self) -> None:
        self._running: list[subprocess.Popen[bytes]] = []

    def start(
        self, name: str, server: McpServer, env: Mapping[str, str], log: Path, **options: Any
    ) -> int:
        """Gives the port once it listens. The server has it as PORT, and in place of `$PORT`."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port: int = free.getsockname()[1]
        words = [word.replace(PORT, str(port)) for word in server.args]
        env = {**env, **server.env, "PORT": str(port)}
        try:
            with log.open("wb") as output:
                options |= {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
                argv = [*paths.command(server.command, env), *words]
                self._running.append(subprocess.Popen(argv, env=env, **options))
        except OSError as error:
            raise ClivetError(f"the MCP server {name} does not run: {error}") from None
        deadline = time.monotonic() + _START_SECS
        while self._running[-1].poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                return port
            time.sleep(_POLL_SECS)  # Nothing tells us when another program begins to listen.
        said = log.read_text(encoding="utf-8", errors="replace").strip()[-400:]
        raise ClivetError(f"the MCP server {name} did not listen on {PORT} of 127.0.0.1: {said}")

    def stop(self) -> None:
        """With all that they started, as a launcher such as npx may not pass a signal on."""
        while self._running:
            server = self._running.pop()
            with contextlib.suppress(psutil.Error):
                for child in (
                    psutil.Process(server.pid).children(True) if server.poll() is None else ()
                ):
                    child.kill()
            server.kill()
            server.wait()
