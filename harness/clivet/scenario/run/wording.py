"""Puts steps, checks and events into words, for messages and for the evidence."""

import json
import re
from functools import singledispatch

from clivet.scenario.language.checks import (
    FieldCheck,
    Fields,
    FileCheck,
    GateCheck,
    LogCheck,
    OutputCheck,
    RequestCheck,
    Size,
    TextCheck,
)
from clivet.scenario.language.schema import Step
from clivet_runtime.sessions import Event
lazy from clivet.model import Request

_LAST_PATH = re.compile(r"[/\\]\S*$")


def quoted(text: str, limit: int = 2000) -> str:
    """A cut leaves no half of a path, and comes long after the evidence's own."""
    if len(text) > limit:
        text = _LAST_PATH.sub("", text[:limit]) + "…"
    return f'"{text.strip()}"' if text.strip() else "nothing"


def event(found: Event) -> str:
    """A notice's text is left out: it is the vendor's prompt."""
    text = "" if found.kind == "notice" else found.text.strip()
    words = [found.kind, found.status, text and quoted(text)]
    return " ".join(filter(None, words))


def request(found: Request) -> str:
    """Leaves the text out: much of it is the vendor's prompt."""
    effort = f" at {found.effort} effort" if found.effort else ""
    kind = "" if found.kind == "main" else f"{found.kind} "
    return f"{kind}request to {found.model}{effort} with {len(found.tools)} tools"


def step(done: Step) -> str:
    if spawn := done.spawn:
        return f"spawn {spawn.name} ({spawn.tier}): {spawn.prompt}"
    if run := done.run:
        return f"run {run.name}: {' '.join(run.argv)}"
    if done.expect:
        return "expect " + "; ".join(wanted(check.body) for check in done.expect)
    detail = done.send.text if done.send else done.switch.model if done.switch else ""
    return f"{done.kind} {done.task or done.body}{f': {detail}' if detail else ''}"


@singledispatch
def wanted(check: object) -> str:
    raise NotImplementedError


@wanted.register
def _(check: LogCheck) -> str:
    terms = _fields(check, "tool", "status", "model", "effort", "turn") + _text(check, "containing")
    terms += [f"after {check.after}"] if check.after else []
    terms += _listed("with fields", check.raw)
    subject = _amount(check, f"{check.kind or 'log'} event")
    return " ".join([f"wanted {subject} of {check.task}", ", ".join(terms)]).strip()


@wanted.register
def _(check: RequestCheck) -> str:
    terms = _fields(check, "model", "effort") + _text(check, "containing")
    terms += [f"offering {tool}" for tool in check.tools.has]
    terms += [f"not offering {tool}" for tool in check.tools.lacks]
    terms += _listed("with headers", check.headers) + _listed("with fields", check.body)
    terms += [] if check.images is None else [f"with {'an' if check.images else 'no'} image"]
    terms += _size(check.size)
    noun = f"{check.kind} request" if check.kind else "request"
    source = f" from {check.task}" if check.task else ""
    return f"wanted {_amount(check, noun)}{source} {', '.join(terms)}".strip()


@wanted.register
def _(check: FileCheck) -> str:
    terms = _text(check, "to contain") + _listed("to have fields", check.fields)
    if check.changed is not None:
        terms.append("to have changed" if check.changed else "to be unchanged")
    if check.exists is not None or not terms:
        terms.insert(0, "not to exist" if check.exists is False else "to exist")
    return f"wanted {check.path} {', '.join(terms)}"


@wanted.register
def _(check: GateCheck) -> str:
    subject = "a command" if check.passed or check.waiting else "nothing"
    return f"wanted {subject} to {'pass' if check.waiting is None else 'wait at'} gate {check.name}"


@wanted.register
def _(check: OutputCheck) -> str:
    terms = [f"to exit {check.exit}"] if check.exit is not None else []
    terms += _text(check, "to print") + _listed("to print fields", check.fields)
    return f"wanted {check.of} {', '.join(terms)}"


def _amount(check: LogCheck | RequestCheck, noun: str) -> str:
    if (count := check.count) is None:
        return f"every {noun}" if check.every or not check.picks else f"some {noun}"
    return f"no {noun}" if count == 0 else f"exactly {count} {noun}{'s' * (count > 1)}"


def _fields(check: object, *names: str) -> list[str]:
    return [f"with {name} {value}" for name in names if (value := getattr(check, name)) is not None]


def _listed(opening: str, fields: Fields) -> list[str]:
    def terms(check: FieldCheck) -> object:
        return check.model_dump(exclude_defaults=True)

    return [f"{opening} {json.dumps(fields, ensure_ascii=False, default=terms)}"] if fields else []


def _size(size: Size | None) -> list[str]:
    bounds = (("least", size.min), ("most", size.max)) if size else ()
    return [f"of at {word} {bound} bytes" for word, bound in bounds if bound is not None]


def _text(check: TextCheck, verb: str) -> list[str]:
    terms = [f"{verb} {part}" for part in check.contains]
    terms += [f"without {part}" for part in [*getattr(check, "without", ()), *check.lacks]]
    return terms + ([f"matching /{check.matches}/"] if check.matches else [])
