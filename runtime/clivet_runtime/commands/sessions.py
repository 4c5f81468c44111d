"""Read the CLIs' own session stores. Needs no daemon and no CLI, and changes nothing."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from clivet_runtime import clis, config
from clivet_runtime.clis.logs import GOAL_STATUSES
from clivet_runtime.commands.common import duration, number, show_each
from clivet_runtime.errors import DispatchError, UsageError
from clivet_runtime.identity import refuse_in_task
from clivet_runtime.paths import default_home, expand
from clivet_runtime.sessions import KINDS, Event, LogError, Transcript, display, liveness
from clivet_runtime.sessions.catalogue import DEFAULT_ROWS, Catalogue, open_log
from clivet_runtime.sessions.homes import Home, existing_home
from clivet_runtime.sessions.session import DEFAULT_EVENTS, DEFAULT_WINDOW_BYTES
from clivet_runtime.text import printable
lazy from clivet_runtime import sandbox
lazy from clivet_runtime.agents.nudge import nudge

_DEFAULT_CHARS = 600
_DEFAULT_GOALS = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="action", required=True)

    def command(name: str, action: Callable[..., int]) -> Callable[..., object]:
        sub = commands.add_parser(name, help=action.__doc__, description=action.__doc__)
        sub.set_defaults(perform=action)
        sub.add_argument("--cli", type=str.lower, choices=clis.names(), help="only this CLI's")
        return sub.add_argument

    add = command("list", _list)
    add("words", metavar="QUERY", nargs="*", help="part of a name or id")
    add("--active-within", type=duration, metavar="30m", help="only those written to since")
    add("--limit", type=_between("1", "50"), default=DEFAULT_ROWS, help=f"default {DEFAULT_ROWS}")

    add = command("read", _read)
    add("session", metavar="SESSION", help="an id, its start, a name, @name or a log's path")
    add("--limit", type=_between("1", "40"), help=f"events to show; default {DEFAULT_EVENTS}")
    add("--kind", type=str.lower, choices=KINDS, action="append", help="may be repeated")
    add("--max-chars", type=_between("100", "4000"), help=f"per event; default {_DEFAULT_CHARS}")
    add("--window", type=_between("64k", "8m", _size), help="bytes to look back; default 1m")
    add("--all", action="store_true", help="every event, uncut unless --max-chars is given")
    add("--follow", action="store_true", help="go on printing new events until stopped")

    add = command("goals", _goals)
    add("session", metavar="SESSION", nargs="?", help="only this session's goal")
    add("--status", type=str.lower, choices=GOAL_STATUSES)
    add("--limit", type=_between("1", "200"), default=_DEFAULT_GOALS, help="default 50")

    add = command("liveness", _liveness)
    add("words", metavar="SESSION", nargs="*", help="default: goals, automations and `watch`")
    idle = _between("1m", "24h", duration)
    add("--idle", type=idle, default=liveness.DEFAULT_IDLE_SECONDS, help="silence that is a stall")
    add("--nudge", action="store_true", help="prompt each stalled session, once")


def run(args: argparse.Namespace) -> int:
    code: int = args.perform(args, config.load(default_home(os.environ)))
    return code


def _list(args: argparse.Namespace, settings: config.Config) -> int:
    """List sessions, newest first."""
    rows = _catalogue(args, settings).rows(" ".join(args.words), args.active_within, args.limit)
    empty = (
        "No session matches." if args.words or args.active_within is not None else "No sessions."
    )
    show_each(args, msgspec.to_builtins(rows), display.rows(rows) if rows else empty)
    return 0


def _read(args: argparse.Namespace, settings: config.Config) -> int:
    """Print a session's last events."""
    if args.all and (args.limit or args.window):
        raise UsageError("--all reads everything, so it takes neither --limit nor --window")
    if Path(args.session).suffix and os.path.isfile(args.session):
        session = open_log(Path(args.session))
    else:
        session = _catalogue(args, settings).resolve(args.session)
    kinds, limit = args.kind or KINDS, args.limit or DEFAULT_EVENTS
    window = None if args.all else args.window or DEFAULT_WINDOW_BYTES
    last = None if args.follow or not session.size() else session.ending().events[-1]
    summary = Transcript(header=session.head().header)
    events: Iterable[Event]
    if args.follow:
        events = session.follow(summary, limit, kinds, window)
    elif window is None:
        events = (event for event in session.stream(summary) if event.kind in kinds)
    else:
        summary = session.tail(limit, kinds, window)
        events = summary.events
    if not args.json:
        print(display.heading(session, session.glance() if args.all else summary, last))
    _print_events(args, events, summary)
    return 0


def _print_events(args: argparse.Namespace, events: Iterable[Event], summary: Transcript) -> None:
    max_chars = args.max_chars or (None if args.all else _DEFAULT_CHARS)
    if summary.truncated:
        _note("truncated: the log's start is outside the window; --all reads everything")
    try:
        for event in events:
            if args.json:
                fields = event.as_dict() | {"text": display.clip(event.text, max_chars)}
                if summary.truncated:
                    del fields["turn"]
                print(json.dumps(fields), flush=args.follow)
            else:
                print(printable(display.event(event, max_chars)), flush=args.follow)
    finally:
        if skipped := str(summary.damage):
            _note(f"skipped {skipped}")


def _goals(args: argparse.Namespace, settings: config.Config) -> int:
    """List Codex's goals, newest first."""
    catalogue = _catalogue(args, settings)
    goals = [goal for home in catalogue.homes for goal in home.goals()]
    empty = "No goal matches." if goals else "No goals are recorded."
    if args.session:
        known = any(goal.session == args.session for goal in goals)
        session_id = args.session if known else catalogue.resolve(args.session).id
        goals = [goal for goal in goals if goal.session == session_id]
    goals = [goal for goal in goals if args.status in (None, goal.status)][: args.limit]
    show_each(args, (goal._asdict() for goal in goals), display.goals(goals) if goals else empty)
    return 0


def _liveness(args: argparse.Namespace, settings: config.Config) -> int:
    """Say which sessions are working, stalled or idle."""
    if args.nudge:
        refuse_in_task("sessions liveness --nudge", os.environ, args.caller)
    if args.nudge and not settings.sessions.allow_nudge:
        path = Path(default_home(os.environ), "config.toml")
        raise DispatchError(f"nudging is off; set allow_nudge = true under [sessions] in {path}")
    named = args.words or settings.sessions.watch
    catalogue = _catalogue(args, settings)
    verdicts = liveness.survey(catalogue, named, args.idle, not args.words)
    empty = "Nothing is watched. Name a session, or set `watch` under [sessions] in config.toml."
    text = display.verdicts(verdicts) if verdicts else empty
    show_each(args, (verdict.as_dict() for verdict in verdicts), text)
    failed = any(verdict.state == "unknown" for verdict in verdicts) and bool(args.words)
    if args.nudge:
        for verdict in verdicts:
            try:
                outcome = nudge(verdict, args.idle, catalogue.homes, settings, os.environ)
            except DispatchError as error:
                outcome, failed = f"not nudged: {error}", True
            if outcome:
                reply = {"session": verdict.label, "nudge": outcome}
                show_each(args, [reply], f"{verdict.label}: {outcome}")
    return int(failed)


def _catalogue(args: argparse.Namespace, settings: config.Config) -> Catalogue:
    homes, errors = [], []
    for cli in [args.cli] if args.cli else clis.names():
        configured = expand(settings.agent(cli).home or "", os.environ)
        try:
            homes.append(existing_home(cli, os.environ, configured))
        except LogError as error:
            errors.append(str(error))
    # A task wrote those homes, so no CLI may be started on one, as a nudge would.
    if args.action in ("list", "read"):
        homes += [home for home in _sandboxed_homes() if args.cli in (None, home.cli)]
    if not homes:
        raise LogError("\n".join(errors))
    return Catalogue(homes)


def _sandboxed_homes() -> list[Home]:
    """A task with `--sandbox` writes its log into a layer of its own."""
    data = Path(default_home(os.environ))
    if not any(data.glob("tasks/*/sandbox")):
        return []
    return sandbox.homes(data)


def _note(text: str) -> None:
    sys.stdout.flush()
    print(f"dispatch: {printable(text)}", file=sys.stderr)


def _between(low: str, high: str, parse: Callable[[str], int] = number) -> Callable[[str], int]:
    def bounded(word: str) -> int:
        try:
            if parse(low) <= (value := parse(word)) <= parse(high):
                return value
        except argparse.ArgumentTypeError:
            pass
        raise argparse.ArgumentTypeError(f"must be from {low} to {high}, not {word!r}")

    return bounded


def _size(word: str) -> int:
    word = word.lower().removesuffix("b").removesuffix("i")
    shift = {"k": 10, "m": 20}.get(word[-1:], 0)
    return number(word[:-1] if shift else word) << shift
