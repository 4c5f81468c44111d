"""Whether another process of our user is inside a sandbox that we are not in."""

import os
import re
import sys

if sys.platform == "linux":
    # bubblewrap and containers change a namespace. Landlock and seccomp need no_new_privs.
    _NAMESPACES = ("mnt", "net", "pid", "user")
    _RESTRICTIONS = re.compile(rb"\n(?:NoNewPrivs|Seccomp|Seccomp_filters):\s*(\d+)")

    def is_sandboxed(pid: int, than: int | str = "self") -> bool:
        if pid == 0:
            return False  # It is outside our pid namespace, so the one in a sandbox is us.
        try:
            theirs, ours = _restrictions(pid), _restrictions(than)
            if theirs != ours:
                # None can be shed, so with fewer it is outside a sandbox that we are in.
                return any(more > less for more, less in zip(theirs, ours, strict=True))
            return _namespaces(pid) != _namespaces(than)
        except OSError:
            return True

    def _namespaces(pid: int | str) -> list[str]:
        folder = f"/proc/{pid}/ns"
        return [os.readlink(f"{folder}/{n}") for n in os.listdir(folder) if n in _NAMESPACES]

    def _restrictions(pid: int | str) -> list[int]:
        with open(f"/proc/{pid}/status", "rb") as file:
            return [int(level) for level in _RESTRICTIONS.findall(file.read())]

else:
    import ctypes

    # Apple exports sandbox_check but does not document it. With no operation it returns 1 for a
    # process under Seatbelt, 0 for one that is not, and -1 on failure.
    _sandbox_check = ctypes.CDLL("/usr/lib/libSystem.B.dylib").sandbox_check
    _sandbox_check.argtypes = (ctypes.c_int, ctypes.c_char_p, ctypes.c_int)

    def is_sandboxed(pid: int) -> bool:
        return bool(_sandbox_check(pid, None, 0)) and not _sandbox_check(os.getpid(), None, 0)
