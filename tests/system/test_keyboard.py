"""The Windows side of the keyboard, on a model of its C runtime."""

import runpy
import sys
from collections import deque

import pytest

from clivet_runtime.system import keyboard


class Console:
    """A special key is two codes. `kbhit` sees the second after `getch`, but not after `getwch`."""

    def __init__(self, *presses):
        self.presses, self.narrow, self.wide = deque(presses), deque(), deque()

    def kbhit(self):
        return bool(self.narrow or self.presses)

    def getch(self):
        return self._next(self.narrow).encode("cp1252")

    def getwch(self):
        return self._next(self.wide)

    def _next(self, pending):
        if not pending:
            assert self.presses, "this would block until the next key"
            pending.extend(self.presses.popleft())
        return pending.popleft()


@pytest.mark.parametrize(
    ("presses", "keys"),
    [(["à"], ["à"]), (["\xe0H", "q"], ["up", "q"]), (["\x00q", "\r"], ["\x00q", "enter"])],
)
def test_a_letter_with_the_code_of_a_prefix_does_not_wait_for_a_second_key(presses, keys):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setitem(sys.modules, "msvcrt", Console(*presses))
        on_windows = runpy.run_path(keyboard.__file__)["keyboard"]
    with on_windows() as read:
        assert read(0) == keys
