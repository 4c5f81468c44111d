"""Mounts the overlays in a namespace of its own, then becomes bubblewrap.

bubblewrap 0.8 cannot mount an overlay, and later versions cannot hide a path that does not exist.
This file is run as a script, without `site`, so it imports only the standard library.

    enter.py [LOWER STORE COUNT WHITEOUT...]... -- COMMAND...
"""

import ctypes
import os
import signal
import stat
import sys

assert sys.platform == "linux"

CLONE_NEWNS = 0x0002_0000
CLONE_NEWUSER = 0x1000_0000
MS_REC_SLAVE = 0x4000 | 0x8_0000

libc = ctypes.CDLL(None, use_errno=True)


def fail(what: str) -> None:
    sys.exit(f"the sandbox cannot be built: {what} ({os.strerror(ctypes.get_errno())})")


def mount(kind: str, target: str, options: str = "", flags: int = 0) -> bool:
    name = kind.encode()
    return not libc.mount(name, os.fsencode(target), name, ctypes.c_ulong(flags), options.encode())


def leave_shared_mounts() -> None:
    user, group = os.geteuid(), os.getegid()
    if libc.unshare(CLONE_NEWNS):
        if libc.unshare(CLONE_NEWUSER | CLONE_NEWNS):
            fail("this machine does not allow user namespaces")
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w", encoding="ascii") as file:
                file.write(text)
    if not mount("none", "/", flags=MS_REC_SLAVE):
        fail("this machine does not allow mounts in a user namespace")


def overlay(lower: str, store: str, whiteouts: list[str]) -> None:
    """Stack a layer of whiteouts, and then the task's own, on the real folder."""
    masks = f"{store}/masks"
    if not mount("tmpfs", masks):
        fail(f"no tmpfs can be mounted on {masks}")
    for path in whiteouts:
        parts = path.split("/")
        for parent in ("/".join(parts[:end]) for end in range(1, len(parts))):
            os.makedirs(f"{masks}/{parent}", exist_ok=True)
            os.chmod(f"{masks}/{parent}", stat.S_IMODE(os.stat(f"{lower}/{parent}").st_mode))
        os.mknod(f"{masks}/{path}", stat.S_IFCHR, 0)
    # Descriptors keep the commas and colons of a path out of the option string.
    top, real, upper, work = (
        f"/proc/self/fd/{os.open(path, os.O_PATH)}"
        for path in (masks, lower, f"{store}/upper", f"{store}/work")
    )
    # Without `volatile`, each exit waits until the whole disk has been flushed.
    layers = f"lowerdir={top}:{real},upperdir={upper},workdir={work},userxattr,volatile"
    if not mount("overlay", f"{store}/merged", layers):
        fail(
            f"no overlay can be mounted on {lower}. It needs Linux 5.11, no other mount below"
            f" that folder, and {store} on a local disk that is not itself an overlay"
        )


def main(words: list[str]) -> None:
    leave_shared_mounts()
    while words[0] != "--":
        lower, store, count, *words = words
        overlay(lower, store, words[: int(count)])
        del words[: int(count)]
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(words[1], words[1:])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(f"the sandbox cannot be built: {error}")
