"""A shell command that blocks until it is let go, also inside an agent's sandbox.

`Latch(path, on_arrival)` creates the file `path`, and calls `on_arrival` from a thread of its own
once the command waits. It offers:

- `command`: the shell command
- `waiting`: whether a command waits now
- `abandoned(timeout)`: wait until none does, and say whether that came about
- `open(timeout)`: let it and all later ones go; say whether one was alive to pass
- `close()`: call it once the commands are gone, or one that waits would pass
"""

import sys

if sys.platform == "win32":
    from clivet_runtime.system.windows.latch import Latch
else:
    from clivet_runtime.system.posix.latch import Latch

__all__ = ["Latch"]
