"""The server that Codex's terminal sessions share, run as a child of the lab."""

import subprocess
from typing import Any, Self

from clivet.deadline import Deadline
from clivet.errors import CliError
from clivet.lab import Lab
from clivet.model import loop
from clivet_clis.codex import host_server
from clivet_runtime.clis.transport import Message


class SharedServer:
    """Codex's own `daemon start` would copy 400 MB and leave an updater running."""

    def __init__(self, lab: Lab, deadline: Deadline) -> None:
        self._lab = lab
        self._deadline = deadline
        self._home = lab.home / ".codex"

    def __enter__(self) -> Self:
        self._process = subprocess.Popen(
            [self._lab.executable("codex"), "app-server", "--listen", "unix://"],
            cwd=self._lab.workspace,
            env=self._lab.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            self._deadline.until((self._home / host_server.SOCKET).is_socket, "the server's socket")
        except TimeoutError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def call(self, method: str, /, **params: Any) -> Message:
        """Make one request, as a client that then leaves."""

        async def request() -> Message:
            async with host_server.shared(self._home) as channel:
                if channel is None:
                    raise CliError("Codex's shared server is gone")
                return await channel.request(method, params)

        return loop.run(request())

    def loaded(self) -> list[str]:
        threads: list[str] = self.call("thread/loaded/list")["data"]
        return threads
