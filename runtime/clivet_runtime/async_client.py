"""`Client` for asyncio. It has the same methods, as coroutines."""

import asyncio
import contextlib
import copy
import functools
import inspect
import os
import threading
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate

from clivet_runtime.client import Client

__all__ = ["AsyncClient"]


def _coroutine[**P, R](
    method: Callable[Concatenate[Client, P], R],
) -> Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, R]]:
    @functools.wraps(method)
    async def call(self: AsyncClient, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await _Call(self.client).make(method, *args, **kwargs)

    return call


class AsyncClient:
    """A callback runs on the event loop, and may be a coroutine function.

    Cancelling a call ends its wait. Cancelling `run` also cancels its task.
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
        self.client = Client(home, env, cwd, caller, start=start)

    spawn = _coroutine(Client.spawn)
    run = _coroutine(Client.run)
    send = _coroutine(Client.send)
    wait = _coroutine(Client.wait)
    until = _coroutine(Client.until)
    settle = _coroutine(Client.settle)
    news = _coroutine(Client.news)
    inbox = _coroutine(Client.inbox)
    result = _coroutine(Client.result)
    status = _coroutine(Client.status)
    tasks = _coroutine(Client.tasks)
    log = _coroutine(Client.log)
    cancel = _coroutine(Client.cancel)
    detach = _coroutine(Client.detach)
    control = _coroutine(Client.control)
    ask = _coroutine(Client.ask)
    answers = _coroutine(Client.answers)
    tell = _coroutine(Client.tell)
    reply = _coroutine(Client.reply)
    approve = _coroutine(Client.approve)
    deny = _coroutine(Client.deny)
    models = _coroutine(Client.models)
    gc = _coroutine(Client.gc)
    daemon_status = _coroutine(Client.daemon_status)
    daemon_stop = _coroutine(Client.daemon_stop)


class _Call:
    """One blocking call, in a thread of its own: calls can last hours, and a pool would fill up."""

    def __init__(self, client: Client) -> None:
        self._client = copy.copy(client)
        self._client.abandoned = self._abandoned = threading.Event()
        self._loop = asyncio.get_running_loop()
        self._callback: asyncio.Task[Any] | None = None

    async def make[R](self, method: Callable[..., R], /, *args: Any, **kwargs: Any) -> R:
        kwargs = {name: self._on_loop(value) for name, value in kwargs.items()}
        work = functools.partial(method, self._client, *map(self._on_loop, args), **kwargs)
        thread = ThreadPoolExecutor(1)
        done = self._loop.run_in_executor(thread, work)
        thread.shutdown(wait=False)
        try:
            return await asyncio.shield(done)
        except asyncio.CancelledError:
            self._abandoned.set()
            if self._callback:
                self._callback.cancel()
            with contextlib.suppress(Exception):
                await done
            raise

    def _on_loop(self, argument: Any) -> Any:
        """A callback as one that the thread can call. Any other argument stays as it is."""

        async def call(reply: object) -> object:
            if self._abandoned.is_set():
                raise asyncio.CancelledError
            self._callback = asyncio.current_task()
            returned = argument(reply)
            return await returned if inspect.isawaitable(returned) else returned

        if not callable(argument):
            return argument
        return lambda reply: asyncio.run_coroutine_threadsafe(call(reply), self._loop).result()
