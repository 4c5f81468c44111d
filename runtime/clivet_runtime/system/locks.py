"""File locks that end with the process that holds them.

The client takes one to start the daemon, and cannot afford filelock's import of asyncio.
"""

import os
import sys
import time

_RETRY_SECS = 0.005

if sys.platform == "win32":
    import msvcrt

    import pywintypes
    import win32file

    _EXCLUSIVE_OR_FAIL = 0x3  # LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY
    _ERROR_LOCK_VIOLATION = 33

    def _try_lock(fd: int) -> bool:
        try:
            handle = msvcrt.get_osfhandle(fd)
            win32file.LockFileEx(handle, _EXCLUSIVE_OR_FAIL, 1, 0, pywintypes.OVERLAPPED())
        except pywintypes.error as error:
            if error.winerror == _ERROR_LOCK_VIOLATION:
                return False
            raise OSError(0, error.strerror, None, error.winerror) from None
        return True

    def _unlock(fd: int) -> None:
        win32file.UnlockFileEx(msvcrt.get_osfhandle(fd), 1, 0, pywintypes.OVERLAPPED())

else:
    import fcntl

    def _try_lock(fd: int) -> bool:
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _unlock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_UN)


class Lock:
    """An exclusive lock on `path`. Taking it raises TimeoutError after `timeout` seconds."""

    def __init__(self, path: str | os.PathLike[str], timeout: float = 0) -> None:
        self._path = os.fspath(path)
        self._timeout = timeout
        self._fd: int | None = None

    def acquire(self) -> None:
        deadline = time.monotonic() + self._timeout
        fd = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            # Neither system has a blocking call with a time limit.
            while not _try_lock(fd):
                if time.monotonic() >= deadline:
                    raise TimeoutError(f"another process holds {self._path}")
                time.sleep(_RETRY_SECS)
        except BaseException:
            os.close(fd)
            raise
        self._fd = fd

    def release(self) -> None:
        # The file stays: deleting it would let two processes lock two files of one name.
        if self._fd is not None:
            _unlock(self._fd)
            os.close(self._fd)
            self._fd = None

    def __enter__(self) -> Lock:
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()
