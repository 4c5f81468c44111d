"""A scenario's steps, carried out in each CLI's interactive interface."""

from contextlib import ExitStack

from clivet.deadline import Deadline
from clivet.errors import CliError, UsageError
from clivet.scenario.routes.route import Route, Start, Task, is_slash_command
lazy from clivet.lab import Lab
lazy from clivet.terminal.recording import describe
lazy from clivet.terminal.session import Terminal


class TerminalRoute(Route):
    optional_steps = frozenset({"switch", "keys"})

    def __init__(self, lab: Lab, deadline: Deadline) -> None:
        super().__init__(lab, deadline)
        self._terminals: dict[str, Terminal] = {}
        self._may_have_quit: set[str] = set()

    def spawn(self, start: Start) -> None:
        self._terminals[start.name] = Terminal(
            self.lab,
            start.cli,
            self.deadline,
            tier=start.tier,
            model=start.model,
            effort=start.effort,
            sandbox=start.sandbox,
        )
        self.send(start.name, start.prompt, None)

    def send(self, name: str, text: str, tier: str | None) -> None:
        if tier is not None:
            raise UsageError("a session in a terminal keeps the tier that it started with")
        terminal = self._terminals[name].open()
        if is_slash_command(text):  # The log will not have it as it was typed.
            self.keys(name, [text.strip(), "enter"])
        else:
            terminal.submit(text)

    def wait(self, name: str) -> None:
        self._terminals[name].settle()

    def cancel(self, name: str) -> None:
        self._terminals[name].cancel()

    def switch(self, name: str, model: str) -> None:
        self._terminals[name].switch(model)

    def keys(self, name: str, keys: list[str]) -> None:
        self._may_have_quit.add(name)
        self._terminals[name].play(*keys)

    def registered(self, command: str) -> bool:
        return any(terminal.registered(command) for terminal in self._terminals.values())

    def task(self, name: str) -> Task:
        terminal = self._terminals[name]
        terminal.log.session()
        return Task(name, terminal.cli, terminal.log.id, log_env=terminal.launcher.log_env)

    def check_alive(self, name: str) -> None:
        terminal = self._terminals.get(name)
        if terminal and terminal.started and not (terminal.running or name in self._may_have_quit):
            raise CliError(f"{terminal.cli} exited, though nothing asked it to")

    def at_work(self) -> bool:
        return any(each.running and each.busy for each in self._terminals.values())

    def explain(self) -> list[str]:
        started = ((name, each) for name, each in self._terminals.items() if each.started)
        return [line for name, each in started for line in describe(name, each, self.lab)]

    def close(self) -> None:
        with ExitStack() as stack:
            for terminal in self._terminals.values():
                stack.callback(terminal.close)
