"""The situations of a survey, as a CLI's folder gives them in YAML."""

import functools
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
import yaml
from msgspec import Struct, field

from clivet import clis
from clivet.errors import UsageError

METHOD = 2
"""Goes up when the same run would give other facts, so that older surveys are taken again."""

type Json = dict[str, Any]


class _Data(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Call(_Data):
    tool: str = ""
    input: Json | str = field(default_factory=dict)
    namespace: str | None = None
    item: Json | None = None
    """An item of the wire format, sent as it is in place of a call."""


class Step(Call):
    """One reply of the model."""

    name: str = ""
    do: list[Any] = field(default_factory=list)
    """A verb of the plan and its arguments."""
    together: list[Step] = field(default_factory=list)
    makes: str = ""
    """A file that exists afterwards if the call ran."""
    flagged: bool | None = False
    say: str = ""
    think: str = ""
    stop: str | None = None
    tokens: int = 10
    fail: int = 0
    message: str = "mk-error-from-the-server"
    headers: dict[str, str] = field(default_factory=dict)
    cut: Literal["inside", "after"] | None = None
    error: str | None = None
    hang: bool = False
    respell: dict[str, str] = field(default_factory=dict)
    """Patterns in the stream, and what a gateway would send in their place."""
    after: list[str] = field(default_factory=list)
    """Traces to wait for first."""


class Act(_Data):
    """One thing that the program or person in front of the CLI does."""

    after: list[str] = field(default_factory=list)
    ask: str = ""
    params: Json = field(default_factory=dict)
    name: str = ""
    topic: str = "reply"
    send: Json | None = None
    prompt: str = ""
    until: Json | None = None
    type: str = ""
    press: str = ""
    see: str = ""
    signal: str = ""


class Run(_Data):
    """One process."""

    args: list[str]
    name: str = ""
    cwd: str = ""
    env: dict[str, str] = field(default_factory=dict)
    stdin: str = ""
    inherits: str = ""
    """The trace of an `export -p`, whose variables the process starts with."""
    talk: list[Act] = field(default_factory=list)
    terminal: bool = False
    until: str = ""
    """A trace at which the process is ended, because all that matters has been seen."""
    stop: bool = False
    """End it when the talk is over, in place of waiting for it to exit."""
    topic: str = ""
    """The output is one JSON document or a table, whose values go under this topic."""
    may_end: bool = False
    """It is no fault if the model's script is not followed to its end."""


class Answer(_Data):
    """What a hook does when its input matches a shell pattern."""

    when: str = "*"
    out: Json | str = ""
    err: str = ""
    exit: int = 0
    run: str = ""


class Tries(_Data):
    """Words on a command line, each of which is accepted or refused before anything is done."""

    words: list[str]
    before: list[str] = field(default_factory=list)
    after: list[str] | None = None
    """By default a flag that no version knows, so that the run ends at it."""
    packed: bool = False


class Situation(_Data):
    about: str
    record: list[str]
    """The topics whose facts are kept."""
    env: dict[str, str] = field(default_factory=dict)
    files: Json = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    prepare: str = ""
    servers: dict[str, Json] = field(default_factory=dict)
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    trust_hooks: bool = False
    scripts: dict[str, list[Step | str]] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    values: Json = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    approve: bool = False
    help: list[str] | None = None
    """Read the whole help tree, and look for these commands too, which it may not list."""
    tries: list[Tries] = field(default_factory=list)
    names: str = ""
    """A pattern for the names of environment variables in the binary."""
    schemas: str = ""
    """A JSON Schema of the protocol, which a run has written."""
    opt_out: bool = False
    """The user asked for less, so whatever is added here is likely to break something."""
    timed: bool = False
    """It races the CLI's own clock, so it is taken until two takes agree."""
    waits: bool = False
    """It spends its time waiting, and leaves its core to another."""


class Approval(_Data):
    when: Json
    id: str
    allow: Json
    deny: Json
    late: bool = False
    """Leave a hook the time to answer first."""
    asks: bool = True
    """Whether it is a question for the user, and not some other request of the CLI."""


class Habits(_Data):
    """What holds for a CLI in every situation."""

    oldest: str
    kinds: list[str]
    """The fields whose values, joined, name the kind of a message or a log record."""
    logs: str
    failure: str
    """Matches the JSON of a tool result that reports a failure."""
    unknown: str = "(?!)"
    """Matches the result of a call to a tool that the version does not have by that name."""
    compaction: str = "(?!)"
    """Matches the end of a request for a summary, in versions that do not label it."""
    uncached: str = "(?!)"
    """Matches a block of the system prompt that the vendor's cache leaves out."""
    verbs: dict[str, list[Call]] = field(default_factory=dict)
    keep: dict[str, list[str]] = field(default_factory=dict)
    """Names for the latest value at any of these paths in the CLI's messages."""
    prompt: Act = field(default_factory=Act)
    approvals: list[Approval] = field(default_factory=list)
    dialogs: dict[str, list[str]] = field(default_factory=dict)
    """Text of a start-up dialog, and the keys that leave it with nothing changed."""
    resources: dict[str, Json] = field(default_factory=dict)
    hook_events: list[str] = field(default_factory=list)
    ordered_hooks: list[str] = field(default_factory=list)
    rewrite: dict[str, str] = field(default_factory=dict)
    """Patterns for text that varies from run to run, and what stands in for it."""
    noise: list[str] = field(default_factory=list)
    """Patterns for facts, written `topic path=value`, that come and go by chance."""


class Plan(Struct):
    habits: Habits
    situations: dict[str, Situation]

    def digest(self, name: str) -> str:
        content = msgspec.json.encode([METHOD, self.habits, self.situations[name]])
        return hashlib.sha256(content).hexdigest()[:12]


@functools.cache
def load(cli: str) -> Plan:
    folder = clis.parts(cli).survey
    if folder is None:
        raise UsageError(f"{cli} has no survey; compare it by its claims, with --no-run")
    document: Json = {}
    # A report names the first situation that shows a change, and those in wire.yaml are plainest.
    files = sorted(folder.glob("*.yaml"), key=lambda path: (path.stem != "wire", path.name))
    for path in (Path(__file__).with_name("common.yaml"), *files):
        loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        document = _merged(document, yaml.load(path.read_bytes(), loader))
    situations = dict(_situations(document["situations"], document["parts"]))
    return msgspec.convert({"habits": document["habits"], "situations": situations}, Plan)


def _situations(written: Mapping[str, Json], parts: Json) -> Iterator[tuple[str, Json]]:
    for name, situation in written.items():
        shared = {key: value for key, value in situation.items() if key != "each"}
        for variant, own in situation.get("each", {"": {}}).items():
            used: set[str] = set()
            whole = _expanded({"use": ["always"]}, parts, used)
            for layer in (shared, own):
                whole = _merged(whole, _expanded(layer, parts, used))
            yield "/".join(filter(None, (name, variant))), _without_nulls(whole)


def _expanded(written: Json, parts: Json, used: set[str]) -> Json:
    whole: Json = {}
    for name in written.get("use", ()):
        if name not in used:
            used.add(name)
            whole = _merged(whole, _expanded(parts[name], parts, used))
    own = {key: value for key, value in written.items() if key != "use"}
    return dict(_merged(whole, own))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return old + new if isinstance(old, list) and isinstance(new, list) else new


def _without_nulls(table: Json) -> Json:
    """A null takes back what a part has set."""
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }
