"""A directory that only our user and the system may enter."""

import contextlib
import os
import sys

import win32file

from clivet_runtime.system.windows import tokens
from clivet_runtime.system.windows.errors import as_os_error

assert sys.platform == "win32"


def create_private(path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    # P: inherit nothing from the parent. OICI: pass these entries on to files and folders.
    access = f"D:P(A;OICI;FA;;;{tokens.token_of(os.getpid()).user})(A;OICI;FA;;;SY)"
    with contextlib.suppress(FileExistsError), as_os_error():
        win32file.CreateDirectoryW(path, tokens.security_attributes(access))
