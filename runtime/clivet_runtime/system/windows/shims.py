"""Find programs as Windows does, and see through the batch files that npm installs.

Running a batch file means running cmd.exe, which would interpret `&`, `%` and `"` in arguments.
This module only reads files, so it is tested on every system.
"""

import errno
import json
import re
from collections.abc import Iterable
from pathlib import Path

_SUFFIXES = (".exe", ".com", ".cmd", ".bat")
# npm writes `"%dp0%\TARGET" %*`. pnpm, Yarn and older npm write `"%~dp0\TARGET" %*`.
_TARGET = re.compile(r'"%(?:dp0%|~dp0)\\([^"%]+)"\s+%\*')


def find(name: str, folders: Iterable[str]) -> str | None:
    """Unlike `shutil.which`, never in the current directory, and never npm's script for sh."""
    names = [name] if name.lower().endswith(_SUFFIXES) else [name + end for end in _SUFFIXES]
    places = [""] if Path(name).name != name else folders
    paths = (Path(place, each) for place in places for each in names)
    return next((str(path.absolute()) for path in paths if path.is_file()), None)


def unwrap(program: str, folders: Iterable[str]) -> list[str]:
    """The start of a command line that runs `program` with no shell in between."""
    shim = Path(program)
    if shim.suffix.lower() not in (".cmd", ".bat"):
        return [program]
    if match := _TARGET.search(shim.read_text(encoding="utf-8-sig", errors="replace")):
        target = shim.parent.joinpath(*match[1].split("\\")).resolve()
        if target.suffix.lower() == ".exe":
            return [str(target)]
        if native := _native_program(target, f"{shim.stem}.exe"):
            return [str(native)]
        if node := find("node.exe", [str(shim.parent), *folders]):
            return [node, str(target)]
    reason = "a batch file would let cmd.exe interpret the arguments; give the path of the .exe"
    raise OSError(errno.ENOEXEC, reason, program)


def _native_program(script: Path, name: str) -> Path | None:
    """The program that a launcher script would start, from its package's platform package."""
    package = next((p for p in script.parents if (p / "package.json").is_file()), None)
    if package is None:
        return None
    manifest = json.loads((package / "package.json").read_bytes())
    for dependency in map(str, manifest.get("optionalDependencies", ())):
        # npm installs only this machine's platform package, where Node would look for it.
        for folder in (package, *package.parents):
            if found := next((folder / "node_modules" / dependency).rglob(name), None):
                return found
    return None
