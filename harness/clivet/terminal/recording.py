"""What a failure keeps for people: the last screen and a recording."""

import secrets
import time
from pathlib import Path

from clivet.builds import cache_directory
from clivet.lab import Lab
from clivet.terminal.session import Terminal
from clivet_runtime.text import printable

KEPT_RECORDINGS = 50


def describe(name: str, terminal: Terminal, lab: Lab) -> list[str]:
    changes = dict.fromkeys(change for each in terminal.submitted for change in each.changes)
    drawn = (line for line in terminal.screen().splitlines() if line.strip(" █"))
    return [
        *([f"typed into {name}: {', '.join(changes)}"] if changes else []),
        f"last screen of {name} (ready by: {terminal.ready_by or 'never'}):",
        *(f"  | {printable(line)}" for line in drawn),
        f"recording: asciinema play {_save(terminal, lab)}",
    ]


def _save(terminal: Terminal, lab: Lab) -> Path:
    folder = cache_directory() / "recordings"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.cast"))[: 1 - KEPT_RECORDINGS]:
        old.unlink(missing_ok=True)
    when = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    path = folder / f"{when}-{terminal.cli}-{secrets.token_hex(3)}.cast"
    cast = terminal.console.asciicast()
    # Only keys are taken out: shorter paths would shift what is drawn.
    path.write_text(lab.live.scrub(cast) if lab.live else cast, encoding="utf-8")
    return path
