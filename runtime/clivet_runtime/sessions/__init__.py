"""Read any Claude Code, Codex or Grok session from the CLI's own files, changing nothing.

    session = sessions.find("codex", thread_id, os.environ)
    for event in session.read().events:
        print(event.turn, event.kind, event.text)

Nothing here needs a daemon or a CLI, starts a process, or looks at `os.environ` by itself.
"""

from clivet_runtime.sessions.homes import Home, find, home
lazy from clivet_runtime.clis.events import KINDS, Damage, Event, Header, Kind, LogError, Status
lazy from clivet_runtime.sessions.session import Session, Transcript

__all__ = [
    "KINDS",
    "Damage",
    "Event",
    "Header",
    "Home",
    "Kind",
    "LogError",
    "Session",
    "Status",
    "Transcript",
    "find",
    "home",
]
