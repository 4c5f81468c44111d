"""Has a real CLI show its model the tools of a server."""

import time
from collections.abc import Callable, Mapping, Sequence

from clivet import clis
from clivet.clis.integrating import Offered
from clivet.errors import CliError
from clivet.integration.agent_lab import AgentLab
from clivet.model import Reply, Request, Response, Rule, Say, Shell

Names = Callable[[], Sequence[str]]
"""The server's tools. It may list more for a CLI than for a plain client."""

_TURN_SECS = 120
_SEARCHES_ONCE_CONNECTED = 3
_PAUSE = Shell("sleep 1")  # No CLI wakes its model when a server has connected.


def offered(
    lab: AgentLab, server: str, names: Names, connected: Callable[[], bool], patience: float
) -> list[Offered]:
    """`connected` tells whether the server has given the CLI its tools, within `patience`."""
    model = _Searcher(lab.cli, server, names, connected, patience)
    lab.model.rules.append(Rule(model.reply, applies=model.sees))
    lab.ask("Which tools are there?", timeout=_TURN_SECS + 2 * patience)
    if faults := lab.faults():
        raise CliError(faults[0])
    if not (model.found or connected()):
        raise CliError("it did not connect to the server, which does answer a plain client")
    return list(model.found.values())


class _Searcher:
    """Looks for the tools as a model would, and again while the CLI may still be connecting."""

    def __init__(
        self,
        cli: str,
        server: str,
        names: Names,
        connected: Callable[[], bool],
        patience: float,
    ) -> None:
        self.found: dict[str, Offered] = {}
        self._integration, self._server, self._names = clis.integration(cli), server, names
        self._connected, self._deadline = connected, time.monotonic() + patience
        self._sought: Sequence[str] = ()
        self._left, self._has_searched = _SEARCHES_ONCE_CONNECTED, False

    def sees(self, request: Request) -> bool:
        self._request = request
        self.found |= {tool.name: tool for tool in self._integration.offered(self._server, request)}
        return True

    def reply(self, _: Mapping[str, str]) -> Reply:
        names = self._names()
        if (self.found and names == self._sought) or not self._left:
            return Say("Done.")
        self._has_searched = bool(self.found) or not self._has_searched
        if not self._has_searched:
            return _PAUSE
        self._sought = names
        self._left -= self._connected() or time.monotonic() > self._deadline
        calls = self._integration.tool_searches(self._server, names, self._request)
        if calls:
            return Response(calls)
        return Say("Done.") if self.found else _PAUSE
