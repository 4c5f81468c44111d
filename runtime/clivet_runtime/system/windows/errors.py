"""pywin32's errors, as the OSError that every other call raises."""

import contextlib
from collections.abc import Iterator

import pywintypes


@contextlib.contextmanager
def as_os_error() -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        raise OSError(0, f"{error.funcname}: {error.strerror}", None, error.winerror) from None
