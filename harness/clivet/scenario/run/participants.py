"""Who is who in a run: from a name such as `parent/1` to a route, a session and its log."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from clivet.deadline import Deadline
from clivet.errors import ClivetError
from clivet.scenario.routes import route_class
from clivet.scenario.routes.dispatch import DispatchRoute
from clivet.scenario.routes.route import Route, Start, Task
from clivet.scenario.run.command import Command
from clivet_reports import record
from clivet_runtime import sessions
from clivet_runtime.errors import DispatchError
lazy from clivet.lab import Lab
lazy from clivet.model import Request
lazy from clivet.scenario.routes.host import HostRoute

_LINK_SECS = 3


@dataclass(frozen=True)
class Actor:
    task: Task
    route: Route | None = None
    """None for a native sub-agent, and for a session that a `run` step started."""
    key: str = ""
    """What the route calls it."""


class Participants:
    def __init__(self, lab: Lab, deadline: Deadline, via: str) -> None:
        self.lab = lab
        self.deadline = deadline
        self.dispatch = DispatchRoute(lab, deadline)
        self.commands: dict[str, Command] = {}
        self._via = via
        self._hosts: Route | None = None
        self._spawned: dict[str, Route] = {}
        self._starts: list[Start] = []
        self._unplaced: list[tuple[Request, str]] = []

    @property
    def routes(self) -> list[Route]:
        return [self._hosts, self.dispatch] if self._hosts else [self.dispatch]

    def spawn(self, start: Start) -> None:
        route: Route = self.dispatch
        if start.host or self._via != "dispatch":
            route = self._hosts = self._hosts or self._host_route()
        self._spawned[start.name] = route
        self._starts.append(start)
        self.lab.note_start(start.cli)
        route.spawn(start)

    def start_of(self, session: str | None) -> Start | None:
        """The `spawn` step that made the session, if one did."""
        actors = ((start, self.find(start.name)) for start in self._starts)
        return next((start for start, it in actors if it and it.task.session == session), None)

    def route_of(self, cli: str) -> record.Route | None:
        """How the CLI was started. A host gets the drivers of dispatch, but not its daemon."""
        starts = [start for start in self._starts if start.cli == cli]
        if starts and self._via == "terminal":
            return "terminal"
        if any(not start.host for start in starts):
            return "dispatch"
        if any(status["agent"] == cli and status["session"] for status in self.dispatch.everyone()):
            self.lab.note_start(cli)
            return "dispatch"
        return "bare" if starts else "command" if self.commands else None

    def find(self, name: str) -> Actor | None:
        """None while there is no such task."""
        parent, _, number = name.rpartition("/")
        if parent:
            above = self.find(parent)
            children = self._children(above) if above else []
            return children[int(number) - 1] if int(number) <= len(children) else None
        if route := self._spawned.get(name):
            with suppress(DispatchError, KeyError):  # The model can ask while `spawn` is at work.
                return Actor(route.task(name), route, name)
            return None
        if name in self.commands:
            return self._started_by(self.commands[name])
        named = [status for status in self.dispatch.everyone() if status["name"] == name]
        return (
            Actor(self.dispatch.describe(named[0]), self.dispatch, named[0]["id"])
            if named
            else None
        )

    def driven(self, name: str) -> tuple[Route, str]:
        """The route that acts on a task and its name there, once the task exists."""
        if route := self._spawned.get(name):
            return route, name
        actor = self.await_actor(name)
        if actor.route is None:
            raise ClivetError(
                f"{name} is not a task that steps can act on, only a session to check"
            )
        return actor.route, actor.key

    def await_actor(self, name: str) -> Actor:
        def exists() -> Actor | None:
            idle = self.idle()
            if (actor := self.find(name)) is None and idle:
                raise ClivetError(f"there is no task {name}, and nothing is working")
            return actor

        return self.deadline.until(exists, f"the task {name} to start")

    def log(self, actor: Actor | None) -> sessions.Session | None:
        task = actor.task if actor else None
        if task is None or task.session is None:
            return None
        return sessions.find(task.cli, task.session, task.log_env or self.lab.env)

    def logs(self) -> Iterator[tuple[sessions.Session, bool]]:
        """Every log in the lab, and whether a route follows its session."""
        tasks = self._driven_tasks()
        followed = {task.session for task in tasks}
        for env in (self.lab.env, *(task.log_env for task in tasks if task.log_env)):
            for cli in self.lab.builds:
                for session in sessions.home(cli, env).sessions():
                    yield session, session.id in followed

    def wait(self, name: str) -> None:
        """Return once the task has stopped working."""
        if name in self.commands:
            self.commands[name].wait(self.deadline.left())
            return
        actor = None if name in self._spawned else self.await_actor(name)
        if actor is None or actor.route:
            route, key = self.driven(name)
            route.wait(key)
            return

        def settled() -> bool:
            gone = not self._has_writer(name.rpartition("/")[0])
            log = self.log(self.find(name))
            return gone or bool(log and log.read().settled)

        self.deadline.until(settled, f"{name} to stop working")

    def settle(self, name: str) -> None:
        """Wait for a log to be final. A task that never came to be has nothing to wait for."""
        parent = name.rpartition("/")[0]
        if parent:
            self.settle(parent)
        if name in self.commands or self.find(name):
            self.wait(name)

    def come_to_rest(self) -> None:
        """Wait while tasks work, unless the scenario holds one up. Some are meant never to end."""

        def at_rest() -> bool:
            held = any(gate.waiting for gate in list(self.lab.gates.values()))
            return held or not any(route.at_work() for route in self.routes)

        with self.deadline.within(self.deadline.seconds), suppress(TimeoutError):
            self.deadline.until(at_rest, "")

    def check_alive(self) -> None:
        for name, route in self._spawned.items():
            route.check_alive(name)

    def idle(self) -> bool:
        """Whether nothing more can happen. Hosts and commands can always start something."""
        if self._hosts or self.commands:
            return False
        return not any(
            status["working"] or status["process"] for status in self.dispatch.everyone()
        )

    def made(self, request: Request, name: str) -> bool:
        """Whether the request came from this task."""
        actor = self.find(name)
        if actor and actor.task.session:
            return actor.task.session == request.session
        parent, _, number = name.rpartition("/")
        above = self.find(parent) if parent and request.parent else None
        if above is None or above.task.session != request.parent:
            return False
        # A native sub-agent's first request can come before its log.
        asking = [each.session for each in self.lab.model.requests if each.parent == request.parent]
        earlier = len(self._dispatched(above)) + list(dict.fromkeys(asking)).index(request.session)
        return int(number) == earlier + 1

    def is_asker(self, request: Request, name: str) -> bool:
        """Like `made`, for a request that has just come: a CLI may not have noted who is asking."""
        root = name.partition("/")[0]

        def root_is_named() -> bool:
            if root in self.commands:
                return self.commands[root].exit is not None or self.find(root) is not None
            actor = self.find(root) if self._spawned.get(root) is self._hosts else None
            return actor is None or actor.task.session is not None

        def asker_is_placed() -> bool:
            started = filter(None, map(self._started_by, list(self.commands.values())))
            tasks = self._driven_tasks() + [actor.task for actor in started]
            return request.session in {task.session for task in tasks} or any(
                child.id == request.session for log, _ in self.logs() for child in log.children()
            )

        self.deadline.until(root_is_named, f"{root} to name its session")
        if root != name and request.parent is None:
            try:
                Deadline(_LINK_SECS).until(asker_is_placed, "")
            except TimeoutError:  # It may be a session that the scenario has no name for.
                if not self.made(request, name):
                    self._unplaced.append((request, name))
                    return False
        return self.made(request, name)

    def check_fair(self) -> None:
        """Raise if a model's rule was passed over only because its task was slow to be known."""
        for request, name in self._unplaced:
            if self.made(request, name):
                raise ClivetError(
                    f"{name} asked the model before its session was known, and missed its rule"
                )

    def close(self) -> None:
        with ExitStack() as stack:
            for route in reversed(self.routes):
                stack.callback(route.close)
            for command in self.commands.values():
                stack.callback(command.stop)

    def _host_route(self) -> Route:
        if self._via != "dispatch":
            return route_class(self._via)(self.lab, self.deadline)
        return HostRoute(self.lab, self.deadline)

    def _children(self, parent: Actor) -> list[Actor]:
        log, task = self.log(parent), parent.task
        native = [
            Actor(Task(child.id, task.cli, child.id, log_env=task.log_env))
            for child in (log.children() if log else ())
        ]
        return self._dispatched(parent) + native

    def _dispatched(self, parent: Actor) -> list[Actor]:
        task = parent.task
        callers = (f"task:{task.id}", f"{task.cli}:{task.session}")
        return [
            Actor(self.dispatch.describe(status), self.dispatch, status["id"])
            for status in self.dispatch.everyone()
            if status["owner"].rpartition("/")[2] in callers
        ]

    def _driven_tasks(self) -> list[Task]:
        hosts = [
            self.find(name) for name, route in [*self._spawned.items()] if route is self._hosts
        ]
        tasks = [self.dispatch.describe(status) for status in self.dispatch.everyone()]
        return tasks + [actor.task for actor in hosts if actor]

    def _started_by(self, command: Command) -> Actor | None:
        followed = {task.session for task in self._driven_tasks()}
        for cli, session in command.new_sessions():
            log = None if session in followed else sessions.find(cli, session, self.lab.env)
            if log and log.read().header.parent is None:
                return Actor(Task(command.name, cli, session))
        return None

    def _has_writer(self, name: str) -> bool:
        """Whether the process that holds this session, and its native sub-agents, is alive."""
        if name in self.commands:
            return self.commands[name].exit is None
        actor = self.find(name)
        if actor and actor.route is None:
            return self._has_writer(name.rpartition("/")[0])
        if actor and actor.route is self.dispatch:
            return any(s["process"] for s in self.dispatch.everyone() if s["id"] == actor.task.id)
        return actor is not None
