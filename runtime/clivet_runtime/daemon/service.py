"""The daemon's life: start-up, serving each connection, and exit."""

import asyncio
import contextlib
import logging
import os
import signal
import sqlite3
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from clivet_runtime import __version__, config, identity, replies
from clivet_runtime.agents import drivers
from clivet_runtime.connection import DAEMON_LOCK, MAX_LINE_BYTES
from clivet_runtime.daemon import IDLE_SECS, cleanup, database, faults
from clivet_runtime.daemon.agent import Launcher
from clivet_runtime.daemon.changes import Changes
from clivet_runtime.daemon.collecting import Collecting
from clivet_runtime.daemon.directing import Directing, outside_tasks
from clivet_runtime.daemon.durability import UNFLUSHED, Durability
from clivet_runtime.daemon.folders import Folders
from clivet_runtime.daemon.ledger import Ledger
from clivet_runtime.daemon.mailboxes import Mailboxes
from clivet_runtime.daemon.starting import Starting
from clivet_runtime.daemon.store import Store
from clivet_runtime.daemon.supervisor import Supervisor
from clivet_runtime.daemon.wire import Call, Link, check_arguments
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.hosts.notifiers import Notifiers
from clivet_runtime.system import detach, processes, server
from clivet_runtime.system.locks import Lock
from clivet_runtime.system.paths import private_dir
from clivet_runtime.text import count
lazy from clivet_runtime.daemon import recovery

log = logging.getLogger(__name__)

_FIRST_CLEANUP_SECS = 1
_LAST_ANSWERS_SECS = 0.2
_HANDOVER_SECS = 4
# The other requests must work while the configuration has a mistake in it.
_CONFIGURED = ("run", "spawn", "send", "models")


def main(home: str | os.PathLike[str], idle_secs: float = IDLE_SECS) -> int:
    folders = Folders(Path(home).absolute())
    path = folders.home / database.FILE
    try:
        private_dir(folders.home)
        settings = config.load(folders.home)
        drivers.register(settings)
        with _only_daemon(folders.home):
            logging.basicConfig(handlers=[folders.open_daemon_log()], force=True)
            processes.sweep(folders.trees)
            with (
                contextlib.closing(processes.Reserve()) as reserve,
                contextlib.closing(Store(database.open_writable(path))) as store,
            ):
                asyncio.run(Service(folders, settings, store, reserve, idle_secs).run())
    except (DispatchError, OSError, sqlite3.DatabaseError) as error:
        broken = type(error) is sqlite3.DatabaseError
        cause = database.damaged(path, error) if broken else faults.explain(error)
        print(f"dispatch: {cause}", file=sys.stderr)
        return 1
    return 0


@contextlib.contextmanager
def _only_daemon(home: Path) -> Iterator[None]:
    # One that has just stopped listening may still be on its way out.
    lock = Lock(home / DAEMON_LOCK, _HANDOVER_SECS)
    try:
        lock.acquire()
    except TimeoutError:
        raise DispatchError("another daemon is running or still stopping; try again") from None
    try:
        yield
    finally:
        lock.release()


class Service:
    def __init__(
        self,
        folders: Folders,
        settings: config.Config,
        store: Store,
        reserve: processes.Reserve,
        idle_secs: float,
    ) -> None:
        self._folders = folders
        self._settings = settings
        self._store = store
        self._idle_secs = idle_secs
        self._idle_timer: asyncio.TimerHandle | None = None
        self._stopping = asyncio.Event()
        self._holding: set[asyncio.Task[Any]] = set()  # Connections that keep the daemon alive.
        self._changes = Changes()
        self._durability = Durability(folders.home / database.FILE)
        trace = os.environ.get("DISPATCH_TRACE_PROTOCOL") == "1"
        launcher = Launcher(folders, settings, reserve, trace)
        ledger = Ledger(store, folders, time.time, self._changed)
        self._supervisor = Supervisor(ledger, launcher, self._changes, settings, self._was_busy)
        mailboxes = Mailboxes(self._supervisor.core)
        self._notifiers = Notifiers(mailboxes.of, launcher.executable)
        groups = (
            Starting(self._supervisor, launcher, self._changes, self._notifiers, settings),
            Directing(self._supervisor, launcher, self._changes, self._notifiers, settings),
            Collecting(self._supervisor, self._changes, mailboxes, self._notifiers),
        )
        self._handlers: dict[str, Callable[..., Awaitable[object]]] = {
            "daemon_status": self._status,
            "daemon_stop": self._stop,
            **{name: getattr(it, name) for it in groups for name in dir(it) if name[0] != "_"},
        }

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        leftovers = self._store.working()
        listener = await server.serve(self._folders.home, self._attend, limit=MAX_LINE_BYTES)
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, self._shut_down)
        detach.ready(self._folders.daemon_log)
        # Long logs take longer to read than a start may. No request is served before this is done.
        if leftovers:
            recovery.recover(self._supervisor.core, self._folders)
        self._notifiers.restore(self._store.notified_callers())
        cleaning = asyncio.create_task(self._clean_daily())
        self._was_busy()
        await self._stopping.wait()
        cleaning.cancel()
        await self._supervisor.close()
        await listener.close()
        await self._notifiers.close()
        if self._holding:
            await asyncio.wait(self._holding, timeout=_LAST_ANSWERS_SECS)

    async def _attend(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, peer: server.Peer
    ) -> None:
        if self._stopping.is_set():
            # With no greeting before our exit, the client starts the next daemon by itself.
            await asyncio.Future()
        link, me = Link(reader, writer), asyncio.current_task()
        assert me is not None
        self._holding.add(me)
        holds = True
        try:
            link.send({"version": __version__})
            if request := await link.request():
                if not (holds := request["args"].get("keep_alive") is not False):
                    self._holding.discard(me)
                reply = await self._answer(request, link, peer)
                if request["command"] not in UNFLUSHED:
                    await self._durability.reached()
                link.reply(reply)
        except Exception as error:
            link.send({"error": faults.explain(error), "usage": isinstance(error, UsageError)})
        finally:
            link.close()
            self._holding.discard(me)
            if holds:
                self._was_busy()

    async def _answer(self, request: dict[str, Any], link: Link, peer: server.Peer) -> object:
        command, args = request["command"], request["args"]
        if (handler := self._handlers.get(command)) is None:
            raise UsageError(f"the daemon knows no request {command[:80]!r}")
        if self._stopping.is_set():
            raise DispatchError("the daemon is stopping; try again")
        check_arguments(handler, args)
        if peer.sandboxed and (reader := self._supervisor.reading(peer.pid)):
            # It may have children, as they get its tier and so the same mounts.
            request = {**request, "env": {**request["env"], identity.TASK_VARIABLE: reader}}
            peer = peer._replace(sandboxed=False)
        caller = self._identify(request, peer)
        if command in _CONFIGURED:
            self._settings.reload(self._folders.home)
            drivers.register(self._settings)
            self._supervisor.core.tasks.concurrency = self._settings.concurrency
        # A full disk must not stop the commands that only read, or the one that frees space.
        with contextlib.suppress(sqlite3.OperationalError):
            given = [name for name, value in args.items() if value not in (None, False, [])]
            self._store.log_call(time.time(), str(caller), command, given)
        return await handler(Call(caller, None if peer.sandboxed else request["env"], link), **args)

    def _identify(self, request: dict[str, Any], peer: server.Peer) -> identity.Caller:
        env = request["env"]
        # A task cannot get out of its file sandbox by dropping the variable that names it.
        if peer.sandboxed and (confined := self._supervisor.confining(peer.pid)):
            env = {**env, identity.TASK_VARIABLE: confined}
        caller = identity.identify(env, request["caller"], peer.pid)
        if not str(caller).isprintable():
            raise UsageError(
                "the session variable is not printable text; unset it, or use --caller"
            )
        if caller.task and request["command"] != "daemon_status":
            if (task := self._store.task(caller.task)) is None:
                raise DispatchError(
                    f"the caller is task {caller.task[:80]}, which {self._folders.home} does not "
                    f"hold; check --caller, {identity.TASK_VARIABLE} and DISPATCH_HOME"
                )
            if (caller.host, caller.session) == (task.agent, task.session):
                return identity.Caller(task.id)
        return caller

    async def _status(self, call: Call) -> replies.DaemonStatus:
        return {"version": __version__, "pid": os.getpid(), "running": len(self._store.working())}

    async def _stop(self, call: Call, force: bool = False) -> None:
        outside_tasks(call, "daemon stop")
        if not force and (running := len(self._store.working())):
            raise DispatchError(
                f"the daemon has {count(running, 'running task')}; wait for that, "
                "or interrupt with `dispatch daemon stop --force`"
            )
        self._shut_down()

    def _shut_down(self) -> None:
        self._stopping.set()
        # What cannot be saved now is marked at the next start.
        with contextlib.suppress(sqlite3.DatabaseError):
            self._supervisor.core.tasks.interrupt_all("the daemon was stopped")

    def _changed(self, topics: set[str], mailed: set[str]) -> None:
        self._durability.committed()
        self._changes.notify(topics)
        for caller in mailed:
            self._notifiers.changed(caller)

    def _was_busy(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(self._idle_secs, self._go_if_idle)

    def _go_if_idle(self) -> None:
        # A connection that holds now may turn out passive, and then sets no timer as it ends.
        if self._supervisor.runs or self._holding or self._notifiers.busy:
            self._was_busy()
        else:
            self._shut_down()

    async def _clean_daily(self) -> None:
        await asyncio.sleep(_FIRST_CLEANUP_SECS)
        while True:
            try:
                await asyncio.to_thread(self._folders.settle_landings)
                await self._supervisor.clean(cleanup.KEPT_DAYS)
            except Exception as error:
                log.warning("clean-up failed: %s", faults.explain(error))
            await asyncio.sleep(cleanup.DAY_SECS)
