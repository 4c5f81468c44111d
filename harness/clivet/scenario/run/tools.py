"""Whether the model can reach a tool, in a request's list or behind the CLI's search for tools."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from clivet import clis
from clivet.clis import features
from clivet.model import Request, Rule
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
        lab, tool = self._participants.lab, clis.dialect(request.cli).search_tool
        asker = (request.kind, request.session)
        latest = next(
            each for each in lab.model.requests[::-1] if (each.kind, each.session) == asker
        )
        if offers((found for _, found in search.results(latest)), name):
            return True
        calls = (text for role, text in latest.entries if role == "tool_call" and name in text)
        if search.answered(latest) and any(tool in text for text in calls):
            return False
        own = self._participants.start_of(request.session)
        start = own or Start("", request.cli, "", "full")
        twin = self._search(replace(start, model=request.model), name)
        others = search.groups(twin) - groups
        reached = offers(
            (found for group, found in search.results(twin) if group not in others), name
        )
        # A command may have given the CLI other settings, and a parent may hold tools back.
        alike = own and not self._participants.commands
        if not groups <= search.groups(twin) or (reached and not alike):
            raise Unreadable(
                f"{request.cli} keeps tools behind {tool}, and only this session can say if {name}"
                " is one; add a rule that replies with"
                f" tool: {{name: {tool}, arguments: {{query: {name}}}}}"
            )
        return reached

    def _search(self, start: Start, name: str) -> Request:
        """The request after a search in a lab like this one, where it disturbs nothing."""
        start = Start("search", start.cli, _PROMPT, start.tier, start.model)
        if (start, name) not in self._searches:
            search, deadline = features.of(start.cli).tool_search, self._participants.deadline
            assert search
            rules = [Rule(search.call(name), when=_PROMPT)]
            with (
                Lab(self._participants.lab.builds.values(), rules=rules) as lab,
                closing(DispatchRoute(lab, deadline)) as route,
                deadline.within(deadline.seconds),
            ):
                self._furnish(lab)
                route.spawn(start)
                route.wait(start.name)
                main = [each for each in lab.model.requests if each.kind == "main"]
            if not (main and search.answered(main[-1])):
                raise Unreadable(f"{start.cli} did not answer a search for the tool {name}")
            self._searches[start, name] = main[-1]
        return self._searches[start, name]
