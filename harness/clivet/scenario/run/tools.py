"""Whether the model can reach a tool, in a request's list or behind the CLI's search for tools."""

import json
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from clivet.clis import features
from clivet.model import Request, Rule, Tool
from clivet.scenario.routes.dispatch import DispatchRoute
from clivet.scenario.routes.route import Start
from clivet.scenario.run.matching import Unreadable, offers
from clivet.scenario.run.participants import Participants
lazy from clivet.lab import Lab

_PROMPT = "Look it up, clivet."


class Tools:
    def __init__(self, participants: Participants, furnish: Callable[[Lab], object]) -> None:
        """`furnish` gives a new lab the scenario's files and servers."""
        self._participants, self._furnish = participants, furnish
        self._searches: dict[tuple[Start, str], Request] = {}

    def reaches(self, request: Request, name: str) -> bool:
        search = features.of(request.cli).tool_search
        if offers(request.tools, name) or (search and offers(search.named(request), name)):
            return True
        if not (search and (groups := search.groups(request))):
            return False
        lab = self._participants.lab
        asker = (request.kind, request.session)
        latest = next(
            each for each in lab.model.requests[::-1] if (each.kind, each.session) == asker
        )
        if offers((found for _, found in search.results(latest)), name):
            return True
        if search.answered(name, latest):
            return False
        own = self._participants.start_of(request.session)
        start = own or Start("", request.cli, "", "full")
        call = search.call(name)
        twin = self._search(replace(start, model=request.model), call)
        if not search.answered(name, twin):
            raise Unreadable(f"{request.cli} did not answer a search for the tool {name}")
        others = search.groups(twin) - groups
        reached = offers(
            (found for group, found in search.results(twin) if group not in others), name
        )
        # A command may have given the CLI other settings, and a parent may hold tools back.
        alike = own and not self._participants.commands
        if not groups <= search.groups(twin) or (reached and not alike):
            raise Unreadable(
                f"{request.cli} keeps some tools out of its list, and only this session can say if"
                f" {name} is one; add a rule that replies with"
                f" tool: {json.dumps({'name': call.name, 'arguments': call.arguments})}"
            )
        return reached

    def _search(self, start: Start, call: Tool) -> Request:
        """The request after a search in a lab like this one, where it disturbs nothing."""
        start = Start("search", start.cli, _PROMPT, start.tier, start.model)
        key, deadline = (start, str(call.arguments)), self._participants.deadline
        if key not in self._searches:
            rules = [Rule(call, when=_PROMPT)]
            with (
                Lab(self._participants.lab.builds.values(), rules=rules) as lab,
                closing(DispatchRoute(lab, deadline)) as route,
                deadline.within(deadline.seconds),
            ):
                self._furnish(lab)
                route.spawn(start)
                route.wait(start.name)
                main = [each for each in lab.model.requests if each.kind == "main"]
            if not main:
                raise Unreadable(f"{start.cli} could not be asked for its tools")
            self._searches[key] = main[-1]
        return self._searches[key]
