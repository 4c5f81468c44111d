"""A driver on a real process, for synchronous tests."""

import asyncio
import threading

from clivet.model import loop
from clivet_runtime.agents import drivers
from clivet_runtime.clis import driver, signals
from clivet_runtime.clis.transport import Channel
from clivet_runtime.system import processes

PATIENCE = 60


def run(coroutine):
    return loop.run(asyncio.wait_for(coroutine, PATIENCE))


class Agent:
    def __init__(self, lab, cli, **options):
        self.lab, self.signals, self.trace, self.sent = lab, [], [], 0
        self._taken, self._changed = set(), threading.Condition()
        launch = driver.Launch(
            str(lab.executable(cli)), lab.workspace, lab.env, **{"tier": "full"} | options
        )
        self.driver = drivers.create(cli, launch, self._emit)
        self.tree = run(
            processes.start(
                self.driver.confined(self.driver.command()), launch.cwd, self.driver.environment()
            )
        )
        self.channel = Channel(self.tree.stdout, self.tree.stdin, self.trace.append)

    @property
    def session(self):
        return self.of(signals.SessionOpened)[0].session

    def open(self):
        run(self.driver.open(self.channel))
        return self

    def submit(self, text, attachments=()):
        """Messages get the ids m1, m2 and so on."""
        self.sent += 1
        return run(self.driver.submit(f"m{self.sent}", text, attachments))

    def turn(self, text):
        self.submit(text)
        return self.wait(signals.TurnEnded)

    def shell(self, command):
        return self.turn(f"Please run `{command}`.")

    def hold(self):
        gate = self.lab.gate("work")
        self.submit(f"Please run `{gate.command}`.")
        self.wait(signals.ToolStarted)
        gate.reach()
        return gate

    def decide(self, allow, reason=""):
        asked = self.wait(signals.ApprovalAsked)

        async def decide():
            self.driver.decide(asked.request, allow, reason)

        run(decide())
        return asked

    def wait(self, kind):
        """The oldest signal of a kind that no wait has returned."""

        def fresh():
            return [
                i for i, s in enumerate(self.signals) if type(s) is kind and i not in self._taken
            ]

        with self._changed:
            assert self._changed.wait_for(fresh, PATIENCE), (kind, self.signals, self.trace[-8:])
            self._taken.add(index := fresh()[0])
        return self.signals[index]

    def of(self, kind):
        return [signal for signal in self.signals if type(signal) is kind]

    def read(self):
        return [signal.message for signal in self.of(signals.MessageRead)]

    def stop(self):
        run(self.driver.stop())

    def close(self):
        self.stop()
        run(self.tree.stop(program_grace=self.driver.exit_secs))
        run(self.channel.closed())

    def _emit(self, signal):
        with self._changed:
            self.signals.append(signal)
            self._changed.notify_all()
