"""Which program sent a request. Another copy of a CLI can give the same version as the build."""

import contextlib
import filecmp
from collections.abc import Mapping
from urllib.parse import urlsplit

import psutil

from clivet.builds import Build
from clivet.clis import features
lazy from clivet.model import Request


class Askers:
    """Looks, at each session's first request, at the processes that are connected to the model."""

    def __init__(self, builds: Mapping[str, Build], origin: str) -> None:
        self.impostor: str | None = None
        self._builds, self._port = builds, urlsplit(origin).port
        self._sessions: set[str | None] = set()

    def observe(self, request: Request) -> None:
        build = self._builds.get(request.cli)
        if request.session in self._sessions or request.kind != "main":
            return
        self._sessions.add(request.session)
        # A binary that the user names may be a launcher, and so may a package that is not native.
        if not (build and build.folder and features.of(build.cli).native):
            return
        with contextlib.suppress(psutil.Error, OSError):  # One that has gone cannot be told.
            programs = {psutil.Process(pid).exe() for pid in self._connected()}
            if programs and not any(filecmp.cmp(each, build.executable) for each in programs):
                self.impostor = (
                    f"the model was asked by {min(programs)}, which is not the build of {build};"
                    f" have your program start the {build.cli} that is on PATH"
                )

    def _connected(self) -> list[int]:
        connections = psutil.net_connections("tcp")
        return [each.pid for each in connections if each.pid and each.raddr[1:2] == (self._port,)]
