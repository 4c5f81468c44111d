"""The facts in what a CLI sent to its model."""

import contextlib
import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from clivet.model.wire import Wire, texts
from clivet.survey.facts import MARK, Notebook
from clivet.survey.model import Model
from clivet.survey.plan import Habits, Json
from clivet.survey.scripts import Made, Script, Seen, conversation, flat, label, spoken
from clivet_reports.surveys.survey import FROM_CODE

_CONTENT = ("messages", "input", "system", "instructions", "tools")
_TRANSPORT = ("host", "content-length", "connection", "x-stainless-retry-count")
_PROMPTS = {"system": "system prompt", "user": "context"}
_BYTES_PER_TOKEN = 4
_SCHEMA_DEPTH = 7


def note_wire(book: Notebook, model: Model, wire: Wire, habits: Habits, whole: bool) -> None:
    """What a CLI asks for on the side counts only if it ran to its own end, and so is `whole`."""
    book.scene = ""
    own = {f"POST {script.requests[0].path}" for script in model.scripts.started.values()}
    for path in model.paths if whole else own:
        book.note("request", [path])
    for host in model.hosts if whole else ():
        book.note("host", [host])
    for script in model.scripts.started.values():
        book.scene = "" if script.name == "main" else script.name
        _note_request(book, script.requests[0], wire)
        _note_conversation(book, script, wire)
        for made in script.calls:
            _note_call(book, made, habits)
    _note_telemetry(book, model.telemetry)
    _note_cache(book, model, habits)
    for kind, seen in model.others:
        if kind in ("compaction", "reviewer", "classifier") and book.wants("side"):
            book.scene = kind
            book.note("side", [kind])
            _note_request(book, seen, wire)
            _note_tools(book, seen.body)


def _note_telemetry(book: Notebook, exports: Iterable[bytes]) -> None:
    """The names of the metrics and events in OTLP's JSON, and of each event's attributes."""

    def note(record: Json) -> Json:
        for metric in record.get("metrics", ()):
            book.note("telemetry", [metric["name"]])
        attributes = {each["key"]: each.get("value") for each in record.get("attributes") or ()}
        if event := flat(attributes.get("event.name")):
            book.note("telemetry", [event])
            for name in attributes:
                book.note("telemetry", [event, name])
        return record

    book.scene = ""
    for export in exports:
        with contextlib.suppress(ValueError):
            json.loads(export, object_hook=note)


def _note_request(book: Notebook, seen: Seen, wire: Wire) -> None:
    for name, value in seen.headers.items():
        if name in _TRANSPORT:
            continue
        if value.startswith("{") or name.endswith("id"):
            book.note_shape("header", [name], value)
        else:
            book.note("header", [name], *re.split(r", ?(?![^(]*\))", value))
    if "model" in seen.body:
        book.note_exactly("model", ["model"], seen.body["model"])
    fields = {k: v for k, v in seen.body.items() if k not in (*_CONTENT, "model")}
    book.note_shape("body", [], fields, exact=True)
    for name in seen.body.keys() & _CONTENT:
        book.note("body", [name], "list" if isinstance(seen.body[name], list) else "text")
    book.note("layout", ["first request"], _layout(seen.body))
    if book.wants("prompt", "size"):
        by_role = defaultdict(list)
        for entry in wire.entries(seen.body):
            if entry.role in _PROMPTS:  # Results of parallel calls come in any order.
                by_role[_PROMPTS[entry.role]].append(entry.text)
        for name, parts in by_role.items():
            book.note_prose("prompt", [name], "\n".join(parts))
        prompt = sum(len(book.clean("\n".join(parts))) for parts in by_role.values())
        tools = sum(len(book.clean(json.dumps(tool))) for tool in _offered(seen.body))
        for name, size in (("prompt", prompt), ("tools", tools)):
            book.note("size", [name], str(round(size / _BYTES_PER_TOKEN, -2)).removesuffix(".0"))


def _note_conversation(book: Notebook, script: Script, wire: Wire) -> None:
    last = script.requests[-1].body
    _note_tools(book, last)
    if len(script.requests) > 1:
        book.note("layout", ["last request"], _layout(last))
    for name in ("system", "messages", "input"):
        if isinstance(last.get(name), list):
            book.note_shape("message", [name], _without(last[name], "input", "tools", "arguments"))
    for where, mark in _cache_marks(last):
        book.note("cache", ["marker", where], mark)
    if book.wants("context"):
        places: dict[str, list[str]] = defaultdict(list)
        for role, text in spoken(last):
            for mark in set(MARK.findall(text)):
                places[mark].append(role)
        for mark, roles in places.items():
            counted = Counter(roles).items()
            book.note("context", [mark[3:]], *(f"{r} x{n}" if n > 1 else r for r, n in counted))


def _layout(body: Json) -> str:
    """The order of roles, with a run of calls and results told once."""
    names = [item.get("role") or item.get("type", "") for item in conversation(body)]
    text = " ".join(name for name, _ in itertools.groupby(names))
    return re.sub(r"\b(\w+(?: \w+){1,2})(?: \1\b)+", r"(\1)+", text)


def _cache_marks(body: Json) -> Iterator[tuple[str, str]]:
    lists = {name: body.get(name) for name in ("tools", "system")}
    messages = conversation(body)
    for back, message in enumerate(reversed(messages)):
        lists["last message" if back == 0 else "earlier message"] = message.get("content")
        yield from _marked(lists)
        lists = {}


def _marked(lists: Json) -> Iterator[tuple[str, str]]:
    for where, blocks in lists.items():
        if isinstance(blocks, list):
            marks = [json.dumps(b["cache_control"]) for b in blocks if b.get("cache_control")]
            yield from ((where, f"{count} x {mark}") for mark, count in Counter(marks).items())


def _note_cache(book: Notebook, model: Model, habits: Habits) -> None:
    """A prompt cache serves a request only as far as it repeats the one before."""
    if not book.wants("cache"):
        return
    scripts = sorted(model.scripts.started.values(), key=lambda script: script.requests[0].time)
    earlier: list[Script] = []
    for script in scripts:
        book.scene = "" if script.name == "main" else script.name
        requests = script.requests
        if before := [s for s in earlier if s.cue.encode() in requests[0].raw and s.done]:
            last = before[-1].requests[-1]
            book.note("cache", ["since the last turn"], _break(last.body, requests[0].body, habits))
        for old, new in itertools.pairwise(requests):
            book.note("cache", ["between steps"], _break(old.body, new.body, habits))
        earlier.append(script)


def _break(old: Json, new: Json, habits: Habits) -> str:
    for name in ("prompt_cache_key", "tools", "instructions", "system"):
        before, after = (_without(body.get(name), "cache_control") for body in (old, new))
        if name == "system" and isinstance(before, list) and isinstance(after, list):
            before, after = (
                [block for block in blocks if not re.match(habits.uncached, block.get("text", ""))]
                for blocks in (before, after)
            )
        if before != after:
            return f"lost: {name} changed"
    was, now = ([_blocks(item) for item in conversation(body)] for body in (old, new))
    if now[: len(was)] == was:
        return "kept"
    return "lost: the first message changed" if now[0] != was[0] else "lost: the history changed"


def _blocks(item: Json) -> Any:
    """A string and a list of one text block are the same to a cache."""
    if isinstance(content := item.get("content"), str):
        item = item | {"content": [{"type": "text", "text": content}]}
    return _without(item, "cache_control")


def _without(value: Any, *names: str) -> Any:
    if isinstance(value, dict):
        return {key: _without(inner, *names) for key, inner in value.items() if key not in names}
    return [_without(inner, *names) for inner in value] if isinstance(value, list) else value


def _offered(body: Json) -> Iterator[Json]:
    for holder in (body, *conversation(body)):
        yield from holder.get("tools") or ()


def _note_tools(book: Notebook, body: Json) -> None:
    if book.wants("tool"):
        _note_each_tool(book, _offered(body), "")


def _note_each_tool(book: Notebook, tools: Iterable[Json], namespace: str) -> None:
    for tool in tools:
        name = f"{namespace}{tool.get('name') or tool.get('type')}"
        if tool.get("type") == "namespace":
            book.note("wrapping", ["type"], "namespace")
            _note_each_tool(book, tool.get("tools", ()), f"{name}.")
            continue
        kind = tool.get("type", "function")
        book.note("tool", [name], f"{kind} in a namespace" if namespace else kind)
        book.note("wrapping", ["type"], kind)
        description = tool.get("description") or ""
        # A tool that runs code offers the others inside its description.
        for inner in re.findall(
            r"^#+ `?([\w.]+)`?.*\n(?=(?:(?!#).*\n)*?.*\btools\b.*\1\()", description, re.M
        ):
            book.note("tool", [f"{inner}{FROM_CODE}"], "callable from code")
        book.note_prose("description", [name], "\n".join(_descriptions(tool)))
        for field, value in tool.items():
            if field in ("input_schema", "parameters"):
                note_schema(book, "tool", [name], value)
            elif field not in ("name", "type", "description", "cache_control"):
                book.note("wrapping", [field])
                book.note_shape("tool", [name, f"({field})"], value, exact=True)


def _descriptions(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for field, inner in value.items():
            if field == "description" and isinstance(inner, str):
                yield inner
            else:
                yield from _descriptions(inner)


def note_schema(
    book: Notebook, topic: str, path: list[str], schema: Any, required: bool = False
) -> None:
    """A JSON Schema, as one fact for each property."""
    if not isinstance(schema, dict) or len(path) > _SCHEMA_DEPTH:
        return
    book.note(topic, path, *(["required"] if required else []))
    for word, value in schema.items():
        if word in ("properties", "$defs", "definitions") and isinstance(value, dict):
            for name, inner in value.items():
                note_schema(book, topic, [*path, name], inner, name in schema.get("required", ()))
        elif word in ("anyOf", "oneOf", "allOf"):
            book.note(topic, path, *([word] if topic == "tool" else []))
            for inner in value:
                variant = _variant(inner)
                if isinstance(inner, dict) and not variant and word != "allOf":
                    inner = inner | {"required": ()}  # One choice needs it, and another may not.
                note_schema(book, topic, [*path, *variant], inner)
        elif word == "items":
            note_schema(book, topic, [*path, "[]"], value)
        elif word in ("type", "enum"):
            kinds = value if isinstance(value, list) else [value]
            book.note(topic, path, *(k if word == "type" else json.dumps(k) for k in kinds))
        elif word == "$ref" and topic != "tool":
            book.note(topic, path, value.rpartition("/")[2])
        elif word not in ("description", "title", "required"):
            book.note(topic, path, f"{word} {json.dumps(value, sort_keys=True)}"[:80])


def _variant(schema: Any) -> list[str]:
    """The name of one case of a tagged union."""
    for field in schema.get("properties", {}).values() if isinstance(schema, dict) else ():
        match field:
            case {"enum": [tag]}:
                return [f"[{tag}]"]
    return []


def _note_call(book: Notebook, made: Made, habits: Habits) -> None:
    if made.result is None:
        book.note("call", [label(made.step)], "no result")
        return
    content = made.result.get("content", made.result.get("output"))
    text = "\n".join(texts(content)) if isinstance(content, str | list) else ""
    failed = re.search(habits.failure, json.dumps(made.result))
    ran = made.effect if made.step.makes else not failed
    if made.asked:
        outcome = "asked, then ran" if ran else "asked"
    else:
        outcome = "ran" if ran else "refused or failed"
    name = label(made.step)
    book.note("call", [name], outcome)
    if isinstance(content, list):
        text += "".join(f"\n[{p.get('type')}]" for p in content if "text" not in p)
    book.note_prose("result", [name], text)
    book.note("length", [name], str(len(book.clean(text))))
