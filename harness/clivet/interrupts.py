"""Lets each signal that asks a run to end unwind it as Ctrl-C does, so that it cleans up."""

import signal
import sys
from contextlib import ExitStack


class Interrupts(ExitStack):
    """Closing it puts the earlier handlers back."""

    came = False

    def handle(self, *_: object) -> None:
        if not self.came:  # A second signal would cut the clean-up short.
            self.came = True
            raise KeyboardInterrupt


def as_interrupt() -> Interrupts:
    interrupts = Interrupts()
    for number in stop_signals():
        interrupts.callback(signal.signal, number, signal.signal(number, interrupts.handle))
    return interrupts


def stop_signals() -> list[signal.Signals]:
    """Those that end a run in good order. Under `nohup`, a hang-up does not."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        return [signal.SIGINT, signal.SIGTERM]
    return [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
