"""The `reach` and `release` steps."""

import re
from collections.abc import Iterator

from clivet import clis
from clivet.errors import CliError
from clivet.scenario.run.participants import Participants
from clivet_runtime.sessions import Event
lazy from clivet.lab import Gate
lazy from clivet.scenario.run.lab_setup import ScriptedRule

_DETACHES = re.compile(r"(?<![&>])&(?![&>])|\bsetsid\b")


class NeverReached(TimeoutError):
    """Waiting longer would not help."""


class GateSteps:
    def __init__(self, participants: Participants, rules: list[ScriptedRule]) -> None:
        self.prompts: list[str] = []
        """All that a model has been, or may be, asked to run."""
        self._participants = participants
        self._rules = rules
        self._watched: set[str] = set()

    def reach(self, name: str) -> None:
        gate = self._arrival(name)
        if not gate.by_model and self._is_tool_call(gate):
            self._participants.deadline.until(
                lambda: self._registered(gate), f"the CLI to register the command at gate {name}"
            )
            if not self._meant_for_background(gate):
                self._watched.add(name)

    def release(self, name: str) -> None:
        try:
            gate = self._arrival(name)
        except NeverReached:
            return
        if name in self._watched and gate.waiting:
            for call, result, _ in self._calls(gate):
                if result and result.status == "completed" and not _DETACHES.search(call.text):
                    raise CliError(f"the CLI moved the command at gate {name} to the background")
        gate.release(self._participants.deadline.left())

    def interrupted(self) -> None:
        """After a stop, a command that outlives its tool call is a finding and not an error."""
        self._watched.clear()

    def _arrival(self, name: str) -> Gate:
        gate, what = self._participants.lab.gate(name), f"a command to reach gate {name}"

        def reached() -> bool:
            if not gate.reached and self._participants.idle() and not gate.reached:
                raise NeverReached(f"{what}, but nothing is working")
            return gate.reached

        self._participants.deadline.until(reached, what)
        return gate

    def _is_tool_call(self, gate: Gate) -> bool:
        """A gate in a hook, a script or a `run` step is nothing that a CLI could register."""
        replies = [str(reply.body) for rule in self._rules for reply in rule.given if reply.shell]
        return any(gate.command in text for text in self.prompts + replies)

    def _meant_for_background(self, gate: Gate) -> bool:
        replies = [reply for rule in self._rules for reply in rule.given if reply.background]
        return any(gate.command in str(reply.shell) for reply in replies)

    def _registered(self, gate: Gate) -> bool:
        if any(route.registered(gate.command) for route in self._participants.routes):
            return True
        # Nothing but its log tells of a sub-agent's call, or of one that went to the background.
        return any(result or not followed for _, result, followed in self._calls(gate))

    def _calls(self, gate: Gate) -> Iterator[tuple[Event, Event | None, bool]]:
        """Each logged call that holds the gate, its result, and whether a route follows it."""
        for log, followed in self._participants.logs():
            dialect = clis.dialect(log.cli)
            events = dialect.without_scripts(log.read().events)
            results = {event.call: event for event in events if event.kind == "tool_result"}
            # The prompt of a sub-agent can hold the gate too.
            shells = [("tool_call", tool) for tool in (dialect.shell_tool, dialect.script_tool)]
            calls = [e for e in events if (e.kind, e.tool) in shells and gate.command in e.text]
            if calls:
                yield calls[-1], results.get(calls[-1].call), followed
