"""Copies of the recorded homes, and running `dispatch sessions` on them."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from clivet import clis
from clivet_runtime import sessions
from clivet_runtime.commands import main
from tests.sessions.record import RECORDED

VERSIONS = sorted(path.name for path in RECORDED.iterdir())
LATEST = {"claude": "claude-2.1.358", "codex": "codex-0.177.4", "grok": "grok-1.0.41"}


def copy_home(version, target):
    shutil.copytree(RECORDED / version, target)
    return sessions.Home(version.partition("-")[0], Path(target))


def story(home):
    """The session that lived through `record.tell_story`."""
    return next(session for session in home.sessions() if session.children())


def fork(home):
    return next(session for session in home.sessions() if session.head().header.forked_from)


def outline(events):
    return [(event.kind, event.text, event.status) for event in events]


def prompts(events):
    return [event.text for event in events if event.kind == "user"]


def lines(session):
    return session.path.read_bytes().splitlines(keepends=True)


def cut_after(session, kind, text):
    """Make the log end as it did just after that event."""
    record = next(e.record for e in session.stream() if e.kind == kind and text in e.text)
    data = session.path.read_bytes()
    session.path.write_bytes(data[: data.index(record) + len(record)])


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


class User:
    """Someone with a home folder of their own, and all three CLIs' recorded sessions in it."""

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys
        self.homes = {cli: copy_home(LATEST[cli], path / f".{cli}") for cli in clis.defaults()}

    def __call__(self, *words):
        code = main(["sessions", *map(str, words)])
        return Outcome(code, *self._capsys.readouterr())

    def configure(self, text):
        (self.path / ".dispatch").mkdir(exist_ok=True)
        (self.path / ".dispatch/config.toml").write_text(text, "utf-8")
