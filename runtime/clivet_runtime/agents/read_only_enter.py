"""Makes all mounts read-only in a namespace of its own, then becomes the command.

This file is run as a script, without `site`, and imports little, as each start waits for it.

    read_only_enter.py [wPATH | rPATH]... [!] -- COMMAND...

With `!`, the command does not run without them.
"""

import ctypes
import os
import sys

assert sys.platform == "linux"

OPEN_TREE, MOVE_MOUNT, MOUNT_SETATTR = 428, 429, 442  # Since Linux 5.12.
AT_FDCWD, AT_EMPTY_PATH, AT_RECURSIVE = -100, 0x1000, 0x8000
OPEN_TREE_CLONE, MOVE_MOUNT_F_EMPTY_PATH = 1, 4
MOUNT_ATTR_RDONLY, MS_SLAVE = 1, 0x8_0000

SIGPIPE, SIGXFSZ, SIG_DFL = 13, 25, None

libc = ctypes.CDLL(None, use_errno=True)


def call(*arguments: int | bytes) -> int:
    result: int = libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def set_mounts(tree: int, path: bytes, attributes: int = 0, propagation: int = 0) -> None:
    change = bytes((ctypes.c_uint64 * 4)(attributes, 0, propagation, 0))
    call(MOUNT_SETATTR, tree, path, AT_RECURSIVE | AT_EMPTY_PATH, change, len(change))


def enter_user_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNS)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(text.encode())


def leave_shared_mounts() -> None:
    try:
        os.unshare(os.CLONE_NEWNS)
    except PermissionError:
        # Some systems let a process in and then deny it everything, and there is no way back.
        if (scout := os.fork()) == 0:
            try:
                enter_user_namespace()
                set_mounts(AT_FDCWD, b"/", propagation=MS_SLAVE)
                os._exit(0)
            finally:
                os._exit(1)
        if os.waitpid(scout, 0)[1]:
            raise
        enter_user_namespace()
    set_mounts(AT_FDCWD, b"/", propagation=MS_SLAVE)


def confine(rules: list[str]) -> None:
    leave_shared_mounts()
    # Each is copied before anything changes, so what was read-only already stays so.
    trees = []
    for rule in rules:
        path = os.fsencode(rule[1:])
        if os.path.exists(path):
            tree = call(OPEN_TREE, AT_FDCWD, path, OPEN_TREE_CLONE | AT_RECURSIVE | os.O_CLOEXEC)
            if rule[0] == "r":
                set_mounts(tree, b"", MOUNT_ATTR_RDONLY)
            trees.append((tree, path))
    set_mounts(AT_FDCWD, b"/", MOUNT_ATTR_RDONLY)
    for tree, path in trees:
        if os.path.exists(path):
            call(MOVE_MOUNT, tree, b"", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH)
    os.chdir(os.getcwd())  # Or it would stay on the mount that is now covered.


def main(words: list[str]) -> None:
    split = words.index("--")
    try:
        confine([rule for rule in words[:split] if rule != "!"])
    except OSError as error:
        if "!" in words[:split]:
            sys.exit(f"cannot make the read-only mounts that the tier needs: {error.strerror}")
    for ignored_by_python in (SIGPIPE, SIGXFSZ):
        libc.signal(ignored_by_python, SIG_DFL)
    try:
        os.execv(words[split + 1], words[split + 1 :])
    except OSError as error:
        sys.exit(f"cannot start {words[split + 1]}: {error.strerror}")


if __name__ == "__main__":
    main(sys.argv[1:])
