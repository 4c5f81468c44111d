"""The facts in what a CLI printed, told its hooks and servers, and left on the disk."""

import contextlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from clivet.survey.facts import MARK, Notebook, kind_of
from clivet.survey.place import Place
from clivet.survey.plan import Json
from clivet.survey.runs import Ran
from clivet_runtime.clis.transport import Envelope, Refused

_SHELL_OWN = frozenset(("_", "SHLVL", "OLDPWD", "PATH"))
_SUBJECTS = ("tool_name", "toolName", "source", "trigger", "agent_type", "load_reason")
_FILE_DEPTH = 2


def note_run(book: Notebook, ran: Ran, place: Place, envelope: Envelope) -> None:
    book.scene = ran.run.name
    ending = (
        [] if ran.code is None or (ran.run.until and not ran.cut) else [f"exit code {ran.code}"]
    )
    book.note("ending", [], ", ".join(filter(None, [ran.cut, *ending])) or "ran to the end")
    for dialog in ran.dialogs:
        book.note("dialog", [dialog])
    if ran.run.until and not ran.cut:  # It was stopped at some point of its output.
        return
    book.note_lines("stderr", [], ran.errors)
    if ran.run.topic:
        _note_document(book, ran.run.topic, ran.output)
    elif not ran.run.terminal:
        book.note_lines("stdout", [], ran.output)
    kinds = []
    for message in ran.messages:
        if envelope.answers(message) is None:
            kinds.append(kind_of(message, place.habits.kinds))
            book.note_shape("event", [kinds[-1]], message)
            for mark in MARK.findall(json.dumps(message).replace("\\n", " ")):
                book.note("shown", [mark[3:]], kinds[-1])
    for kind, count in Counter(kinds).items():
        book.note("count", [kind], str(count))
    if kinds:
        book.note("count", ["the last event"], kinds[-1])
    for act, reply in ran.replies:
        name = act.name or act.ask
        try:
            result = envelope.result(act.ask, reply)
        except Refused as refusal:
            book.note("method", [name], f"refused: {str(refusal)[:110]}")
        else:
            book.note("method", [name], "answered")
            book.note_shape(act.topic, [name], result, exact=act.topic != "reply")


def last_words(ran: Ran) -> str:
    """What the CLI said about a run that went wrong."""
    if ran.run.terminal:
        return " ".join(re.findall(r"\S*\w\S*", ran.output))
    said = [*ran.errors.splitlines(), *ran.output.splitlines()]
    for message in reversed(ran.messages):
        said += re.findall(
            r'"(?:message|result|errors)": \[?"((?:[^"\\]|\\.)+)', json.dumps(message)
        )
    errors = [line for line in said if re.search("(?i)error|invalid|unknown|fail|not", line)]
    return next(filter(str.strip, errors or said), "").strip()


def _note_document(book: Notebook, topic: str, text: str) -> None:
    try:
        book.note_shape(topic, [], json.loads(text), exact=True)
    except ValueError:
        for name, *columns in (re.split(r"\s{2,}|\t", row.strip()) for row in text.splitlines()):
            book.note(topic, [name], *columns)


def note_traces(book: Notebook, place: Place) -> None:
    book.scene = ""
    _note_hooks(book, place)
    for path in place.trace.glob("mcp-*"):
        name = path.name.removeprefix("mcp-")
        for message in _records(path):
            method = message.get("method", "reply")
            book.note("server", [name], *([method] if method.startswith("tools/") else []))
            book.note_shape("mcp", [method], message.get("params") or {})
            book.note_shape("mcp", ["HTTP headers"], message.get("headers", {}))
            if method == "tools/call":
                call = message["params"]
                book.note("argument", [name, call["name"]], json.dumps(call.get("arguments")))
    for path in place.trace.glob("env-*"):
        kind, _, name = path.name.removeprefix("env-").partition("-")
        whose = {"hook": "hooks", "mcp": "MCP servers"}.get(kind, f"{name or 'the'} {kind}")
        book.note("environment", [whose])
        for variable, value in place.exported(path.name).items():
            if variable not in _SHELL_OWN:
                same = place.env.get(variable) == value
                book.note_shape("environment", [whose, variable], "inherited" if same else value)
    for path in sorted(place.home.glob(place.habits.logs)):
        book.note("log", ["(file)"], path.relative_to(place.home).as_posix())
        for record in _records(path) if book.wants("log") else ():
            kind = kind_of(record, place.habits.kinds)
            book.note_shape("log", [kind], _without_definitions(record))


def _note_hooks(book: Notebook, place: Place) -> None:
    events: dict[str, str] = {}
    fired: Counter[tuple[str, str]] = Counter()
    for path in place.trace.glob("hook-*"):
        payload = next(_records(path), {})
        hook = path.name.split("-", 2)[2]
        named = payload.get("hook_event_name") or payload.get("hookEventName") or ""
        # An event that changes its spelling still fires, and the payload tells of the spelling.
        event = re.sub(r"(?:^|_)([a-z])", lambda start: start[1].upper(), named) or hook
        events[path.name] = event
        subject = next((f" {payload[key]}" for key in _SUBJECTS if payload.get(key)), "")
        fired[hook, f"{event}{subject}"] += 1
        book.note_shape("payload", [event], payload)
    for (hook, event), count in fired.items():
        book.note("hook", [hook, event], "once" if count == 1 else f"{count} times")
    with contextlib.suppress(FileNotFoundError):
        names = (place.trace / "hooks").read_text(encoding="utf-8").split()
        order = [events[name] for name in names if name.endswith("-user") and name in events]
        firsts = dict.fromkeys(event for event in order if event in place.habits.ordered_hooks)
        if len(firsts) > 1:
            book.note("order", ["hooks"], " ".join(firsts))


def files(place: Place) -> dict[str, bytes | None]:
    """The workspace and the top of the home, with the content of the files that were planted."""
    found: dict[str, bytes | None] = {}
    for top, prefix in ((place.work, ""), (place.home, "~/")):
        for folder, inner, names in top.walk():
            relative = folder.relative_to(top)
            if len(relative.parts) + 1 >= _FILE_DEPTH + (top == place.work):
                names += inner
                inner.clear()
            found |= dict.fromkeys(prefix + (relative / name).as_posix() for name in names)
    planted = (name for name in place.situation.files if place.path(name).is_file())
    return found | {name: place.path(name).read_bytes() for name in planted}


def note_files(book: Notebook, place: Place, before: Mapping[str, bytes | None]) -> None:
    book.scene = ""
    after = files(place)
    for name in after.keys() - before.keys():
        book.note("file", [name], "made")
    for name, content in before.items():
        if name not in after:
            book.note("file", [name], "removed")
        elif (now := after[name]) != content:
            book.note("file", [name], "rewritten")
            if name.endswith((".toml", "settings.json", "settings.local.json")) and now and content:
                parse = tomllib.loads if name.endswith(".toml") else json.loads
                with contextlib.suppress(ValueError):
                    old, new = parse(content.decode()), parse(now.decode())
                    changed = {k: new.get(k) for k in old | new if old.get(k) != new.get(k)}
                    book.note_shape("file", [name], changed)


def _records(path: Path) -> Iterator[Json]:
    text = path.read_bytes()
    for line in [text] if path.name.startswith("hook-") else text.splitlines():
        with contextlib.suppress(ValueError):
            if isinstance(record := json.loads(line), dict):
                yield record


def _without_definitions(value: Any) -> Any:
    """A log can hold every tool's schema, which the wire has already shown."""
    if isinstance(value, dict):
        schemas = ("input_schema", "inputSchema", "parameters", "schema", "tools")
        return {k: {} if k in schemas else _without_definitions(v) for k, v in value.items()}
    return list(map(_without_definitions, value)) if isinstance(value, list) else value
