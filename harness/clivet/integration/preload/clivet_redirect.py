"""Has `subprocess` start the build under test in place of the copy that an SDK bundles.

Users' own interpreters load this, so it keeps to what every Python 3 has.
"""

import functools
import json
import os
import re
import subprocess
from typing import Any

VARIABLE = "CLIVET_REDIRECT"
"""A JSON object of patterns for paths, and the program that runs in place of each."""


def redirected(program: Any) -> Any:
    if isinstance(program, (str, bytes, os.PathLike)):
        path = os.path.abspath(os.fsdecode(program)).replace(os.sep, "/")
        for pattern, build in json.loads(os.environ.get(VARIABLE, "{}")).items():
            if re.search(pattern, path):
                return build
    return program


def redirecting(start: Any) -> Any:
    """Wraps `Popen.__init__`, which asyncio, anyio and trio all come to."""

    @functools.wraps(start)
    def wrapper(self: Any, args: Any, *rest: Any, **options: Any) -> Any:
        if isinstance(args, (list, tuple)) and args and redirected(args[0]) is not args[0]:
            args = [redirected(args[0]), *args[1:]]
        return start(self, args, *rest, **options)

    return wrapper


def install() -> None:
    popen: Any = subprocess.Popen
    popen.__init__ = redirecting(popen.__init__)
