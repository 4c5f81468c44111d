"""The Python API of dispatch. The `dispatch` command is a thin front to it.

Agents run that command all the time, so this module imports almost nothing.
"""

import json
import os
lazy from collections.abc import Callable, Mapping, Sequence
lazy from threading import Event
lazy from typing import Any, Unpack

from clivet_runtime.connection import MAX_ATTACHED_BYTES, Connection, NotRunning
from clivet_runtime.errors import DispatchError, TaskFailed, UsageError
from clivet_runtime.paths import default_home, expand
lazy from clivet_runtime import replies as r

__all__ = ["Client", "NotRunning"]


class Client:
    """Talks to the daemon of one home, as one caller. Each call uses a connection of its own.

    `env` names the caller and is what its agents inherit. `caller` is the `--caller` option.
    With `start=False` a missing daemon raises `NotRunning`. Every refusal is a `DispatchError`.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        caller: str | None = None,
        *,
        start: bool = True,
    ) -> None:
        self.env = dict(os.environ if env is None else env)
        self.home = default_home(self.env) if home is None else os.path.abspath(home)
        self.cwd = cwd
        self.caller = caller
        self.start = start
        self.abandoned: Event | None = None
        """Give it an event, and another thread can end a call that waits by setting that."""

    def spawn(self, agent: str, text: str, **options: Unpack[r.Options]) -> r.Spawned:
        """Start a task. Returns once it is saved, before its CLI has started."""
        spawned: r.Spawned = self._call("spawn", agent=agent, text=text, **self._order(options))
        return spawned

    def run(
        self,
        agent: str,
        text: str,
        *,
        approve: Callable[[r.Item], object] | None = None,
        answer: Callable[[r.Item], Any] | None = None,
        progress: Callable[[r.Status], object] | None = None,
        write: Callable[[r.Outcome], object] | None = None,
        **options: Unpack[r.Options],
    ) -> r.Outcome:
        """Start a task and return its answer, or raise `TaskFailed`. An exception cancels it.

        `approve` says whether to allow a request, and `answer` gives the text for a question.
        Without them, each is refused at once and named in the outcome's `notices`.
        """
        wanted = {"approves": bool(approve), "answers": bool(answer), "progress": bool(progress)}
        with self._open("run", agent=agent, text=text, **wanted, **self._order(options)) as link:
            try:
                while "outcome" not in (reply := link.receive()):
                    if progress and "progress" in reply:
                        progress(reply["progress"])
                    elif approve and reply["item"]["kind"] == "approval":
                        self._decide(reply["item"], bool(approve(reply["item"])))
                    elif answer:
                        self._answer(reply["item"], answer(reply["item"]))
                outcome: r.Outcome = reply["outcome"]
                if write is not None:
                    write(outcome)
            except BaseException:
                link.leave()
                raise
            link.confirm()
        if outcome["status"] != "completed":
            raise TaskFailed(outcome)
        return outcome

    def send(
        self,
        task: str,
        text: str,
        *,
        tier: str | None = None,
        accept_within: float | None = None,
        max_tokens: int | None = None,
        attach: Sequence[str | os.PathLike[str]] = (),
    ) -> r.Sent:
        """Join the running turn or open a new one.

        Returns once the text is saved. With `accept_within`, it also waits that many seconds for
        the CLI to accept the text, and raises if the CLI does not.
        """
        sent: r.Sent = self._call(
            "send",
            task=task,
            text=text,
            tier=tier,
            accept_within=accept_within,
            max_tokens=max_tokens,
            attach=attach,
        )
        return sent

    def wait(self, tasks: Sequence[str] = (), timeout: float | None = None) -> r.Pending:
        """Block until there is news, nothing is working or the time is up. Consumes nothing."""
        pending: r.Pending = self._call("wait", tasks=list(tasks), timeout=timeout)
        return pending

    def until(
        self, task: str, condition: Callable[[r.Status], object], timeout: float | None = None
    ) -> r.Status:
        """Return the task's status as soon as it meets the condition, or raise `TimeoutError`."""
        with self._open("follow", task=task, timeout=timeout) as connection:
            while status := connection.receive():
                if condition(status):
                    found: r.Status = status
                    return found
        raise TimeoutError(f"task {task} did not get there within {timeout} s")

    def settle(self, task: str, timeout: float | None = None) -> r.Status:
        """Wait until the task has stopped working and its processes are gone."""
        return self.until(task, lambda now: not (now["working"] or now["process"]), timeout)

    def news(
        self, after: int = 0, timeout: float | None = None, *, keep_alive: bool = True
    ) -> r.Pending:
        """Block until there is unread news numbered above `after`, even if nothing is working.

        Consumes nothing. With `keep_alive=False` the daemon may exit, which raises `NotRunning`.
        """
        pending: r.Pending = self._call("news", after=after, timeout=timeout, keep_alive=keep_alive)
        return pending

    def inbox(
        self, tasks: Sequence[str] = (), write: Callable[[r.Batch], object] | None = None
    ) -> r.Batch:
        """Take what is pending. It counts as handed over only once `write` has returned."""
        batch: r.Batch = self._take("inbox", write, tasks=list(tasks))
        return batch

    def result(
        self,
        task: str,
        *,
        turn: int | None = None,
        force: bool = False,
        write: Callable[[r.Result], object] | None = None,
    ) -> r.Result:
        """Take a turn's final text (by default the last turn's), in the way of `inbox`."""
        result: r.Result = self._take("result", write, task=task, turn=turn, force=force)
        return result

    def status(self, task: str) -> r.Status:
        status: r.Status = self._call("status", task=task)
        return status

    def tasks(self, *, everyone: bool = False, limit: int | None = None) -> r.Listing:
        """The caller's tasks, or everyone's: all that work, then up to `limit` stopped ones."""
        tasks: r.Listing = self._call("tasks", everyone=everyone, limit=limit)
        return tasks

    def log(self, task: str, tail: int = 30) -> list[r.LogEntry]:
        entries: list[r.LogEntry] = self._call("log", task=task, tail=tail)
        return entries

    def cancel(self, task: str) -> r.Cancelled:
        """Stop a task and its descendants. Returns when their processes are gone, or after 10 s."""
        cancelled: r.Cancelled = self._call("cancel", task=task)
        return cancelled

    def detach(self, task: str) -> r.Detached:
        detached: r.Detached = self._call("detach", task=task)
        return detached

    def control(self, task: str) -> r.Status:
        """The task's status, if this caller may act on the task. Otherwise an error."""
        status: r.Status = self._call("control", task=task)
        return status

    def ask(self, text: str) -> r.Asked:
        asked: r.Asked = self._call("ask", text=text)
        return asked

    def answers(self) -> list[r.Question]:
        questions: list[r.Question] = self._call("answers")
        return questions

    def tell(self, task: str, text: str) -> r.Told:
        told: r.Told = self._call("tell", task=task, text=text)
        return told

    def reply(self, question: str, text: str) -> r.Sent:
        sent: r.Sent = self._call("reply", question=question, text=text)
        return sent

    def approve(self, request: str) -> r.Decided:
        decided: r.Decided = self._call("decide", request=request, allow=True, reason=None)
        return decided

    def deny(self, request: str, reason: str | None = None) -> r.Decided:
        decided: r.Decided = self._call("decide", request=request, allow=False, reason=reason)
        return decided

    def models(self, agent: str, cwd: str | os.PathLike[str] | None = None) -> list[r.Model]:
        models: list[r.Model] = self._call("models", agent=agent, cwd=self._path(cwd))
        return models

    def gc(self, days: int = 0, tasks: Sequence[str] = ()) -> list[str]:
        """Delete stopped tasks older than that, and return their ids.

        With `tasks`, only those, and their unread input does not spare them.
        """
        deleted: list[str] = self._call("gc", days=days, tasks=list(tasks))
        return deleted

    def daemon_status(self) -> r.DaemonStatus | None:
        """None if no daemon is running. Never starts one."""
        try:
            with self._open("daemon_status", start=False) as connection:
                status: r.DaemonStatus = connection.receive()
        except NotRunning:
            return None
        return status

    def daemon_stop(self, *, force: bool = False) -> bool:
        """Stop the daemon and wait until it has let go of the home. False if there was none."""
        try:
            with self._open("daemon_stop", start=False, force=force) as connection:
                connection.receive()
                connection.wait_for_exit()
        except NotRunning:
            return False
        return True

    def _order(self, options: r.Options) -> dict[str, Any]:
        order = {**options, "cwd": self._path(options.get("cwd"))}
        if not isinstance(schema := options.get("schema"), str | None):
            order["schema"] = json.dumps(schema)
        return order

    def _decide(self, request: r.Item, allow: bool) -> None:
        id = request["data"]["request"]
        try:
            self._call("decide", request=id, allow=allow, reason=None)
        except DispatchError:
            # It may have lapsed, or someone else may have decided it, while we thought.
            if any(each["id"] == id for each in self.status(request["task"])["requests"]):
                raise

    def _answer(self, question: r.Item, text: str | None) -> None:
        status, id = self.status(question["task"]), question["data"]["question"]
        unanswered = any(each["id"] == id for each in status["questions"])
        # A reply would resume a task that has been stopped meanwhile.
        if unanswered and status["state"] not in ("cancelled", "interrupted"):
            self.reply(id, text if text and text.strip() else "There is no answer. You decide.")

    def _path(self, path: str | os.PathLike[str] | None) -> str:
        try:
            # No shell expands the `~` of `--cwd=~/project`.
            named = expand(os.fspath(path or ""), self.env)
            return os.path.abspath(os.path.join(self.cwd or "", named))
        except FileNotFoundError:
            raise DispatchError("the current directory is gone; give --cwd in full") from None

    def _files(self, paths: Sequence[str | os.PathLike[str]]) -> list[tuple[str, bytes]]:
        """Read here, as the daemon may see files that a sandboxed caller must not."""
        files, room = [], MAX_ATTACHED_BYTES
        for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
            try:
                with open(self._path(path), "rb") as file:
                    data = file.read(room + 1)
            except OSError as error:
                raise DispatchError(f"cannot attach {path}: {error.strerror}") from None
            if (room := room - len(data)) < 0:
                raise UsageError(f"cannot attach {path}: a message's files hold at most 20 MiB")
            files.append((os.path.basename(path), data))
        return files

    def _open(self, command: str, /, *, start: bool = True, **args: Any) -> Connection:
        files = self._files(args.pop("attach", None) or ())
        request = {"command": command, "args": args, "caller": self.caller, "env": self.env}
        start = start and self.start
        return Connection(self.home, request, files, start=start, abandoned=self.abandoned)

    def _call(self, command: str, /, **args: Any) -> Any:
        with self._open(command, **args) as connection:
            return connection.receive()

    def _take(self, command: str, write: Callable[[Any], object] | None, /, **args: Any) -> Any:
        with self._open(command, **args) as connection:
            reply = connection.receive()
            if write is not None:
                write(reply)
            connection.confirm()
        return reply
