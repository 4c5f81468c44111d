"""The steps, checks, model rules and fixtures of a scenario, once their templates are filled in."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

import shlex
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from clivet.claims.claim import Claim, ForClis
from clivet.claims.document import typed
from clivet.claims.fields import (
    Cli,
    Count,
    Data,
    Feature,
    LabPath,
    Many,
    Name,
    Part,
    Pattern,
    Seconds,
    Text,
    Tier,
    Word,
    exactly_one,
)
from clivet.claims.validation import Faults, validate
from clivet_runtime.clis.events import Kind, Status

_FOUND_ON = {"tool": ("tool_call", "tool_result"), "status": ("tool_result", "turn_end")}


def _words(command: Any) -> Any:
    return shlex.split(command) if isinstance(command, str) else command


def _short_for(key: str) -> BeforeValidator:
    """Lets a mapping be written as the value of its main key."""
    return BeforeValidator(
        lambda value: value if value is None or isinstance(value, dict) else {key: value}
    )


class Choice(ForClis):
    """A mapping with exactly one of several keys, which says what kind of thing it is."""

    kinds: ClassVar[tuple[str, ...]]

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        exactly_one(self, self.kinds, f"a {type(self).__name__.lower()}")
        return self

    @property
    def kind(self) -> str:
        return next(key for key in self.kinds if getattr(self, key) is not None)

    @property
    def body(self) -> Any:
        return getattr(self, self.kind)


class TextCheck(Part):
    contains: Many[Text] = []
    lacks: Many[Text] = []
    matches: Pattern | None = None

    @property
    def looks_at_text(self) -> bool:
        return bool(self.contains or self.lacks or self.matches)

    @model_validator(mode="after")
    def _names_some_text(self) -> Self:
        if self.model_fields_set & {"contains", "lacks"} and not self.looks_at_text:
            raise ValueError("an empty list names no text to look for")
        return self


class Size(Part):
    """Bounds in bytes, ends included."""

    min: Count | None = None
    max: Count | None = None

    @model_validator(mode="after")
    def _bounds_something(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("size needs min or max")
        return self

    def met(self, size: int) -> bool:
        return size >= (self.min or 0)

    def exceeded(self, size: int) -> bool:
        return self.max is not None and size > self.max


class FieldCheck(TextCheck):
    """What is asked of a field, other than to equal a value."""

    exists: bool | None = None
    size: Size | None = None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if any(getattr(self, key) is None for key in self.model_fields_set):
            raise ValueError("a term has no value; text that starts with # or & needs quotes")
        if self.exists is False and (self.looks_at_text or self.size):
            raise ValueError("a field that does not exist has nothing to check")
        return self

    @property
    def asks(self) -> bool:
        """Whether the field must be there."""
        return bool(self.exists or self.contains or self.matches or (self.size and self.size.min))


def _is_field_check(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and value.keys() <= {*FieldCheck.model_fields}


def _field(value: Any) -> Any:
    if not _is_field_check(value):
        if _holds_field_check(value):
            raise ValueError("name an inner field with dots, as in a.b: {contains: TEXT}")
        return typed(value)
    try:
        return validate(FieldCheck, value)
    except Faults as error:
        raise ValueError(str(error)) from None


def _holds_field_check(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_is_field_check(item) or _holds_field_check(item) for item in inner)


def _header(value: Any) -> Any:
    return _field(value) if isinstance(value, dict) else str(value or "")


def _in_lower_case(headers: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in headers.items()}


Fields = dict[str, Annotated[Any, AfterValidator(_field)]]
"""By a dotted path, the value that a field has, or a FieldCheck."""
Headers = Annotated[
    dict[str, Annotated[Any, AfterValidator(_header)]], AfterValidator(_in_lower_case)
]


def _ask(*fields: Fields) -> bool:
    values = (value for each in fields for value in each.values())
    return any(not isinstance(value, FieldCheck) or value.asks for value in values)


class Search(TextCheck):
    """A check that looks through many events or requests."""

    without: Many[Text] = []
    model: Text | None = None
    effort: Word[Text] | None = None
    count: Count | None = None
    every: bool = False

    @model_validator(mode="after")
    def _one_amount(self) -> Self:
        if self.every and self.count == 0:
            raise ValueError("every does not go with count: 0")
        return self

    @property
    def picks(self) -> bool:
        """Whether it asks for something to be there, and does not only rule things out."""
        asked = self.contains or self.matches or self.without or self.model or self.effort
        return bool(asked or self.count) or not self.excludes

    @property
    def excludes(self) -> bool:
        return bool(self.lacks)


def _exclude(*fields: Fields) -> bool:
    checks = (value for each in fields for value in each.values() if isinstance(value, FieldCheck))
    return any(check.lacks or check.exists is False or check.size for check in checks)


class LogCheck(Search):
    """Events in the CLI's own log."""

    task: Text
    kind: Word[Kind] | None = None
    tool: Text | None = None
    status: Word[Status] | None = None
    turn: Annotated[int, Field(ge=1)] | None = None
    after: Name | None = None
    raw: Fields = {}

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        for field, kinds in _FOUND_ON.items():
            if getattr(self, field) and self.kind not in (None, *kinds):
                raise ValueError(f"only {' and '.join(kinds)} events have a {field}")
        return self

    @property
    def picks(self) -> bool:
        return super().picks or bool(self.status) or _ask(self.raw)

    @property
    def excludes(self) -> bool:
        return super().excludes or _exclude(self.raw)


class Tools(Part):
    has: Many[Text] = []
    lacks: Many[Text] = []

    @model_validator(mode="after")
    def _names_a_tool(self) -> Self:
        if not (self.has or self.lacks):
            raise ValueError("tools needs a name under has or lacks")
        return self


class RequestCheck(Search):
    """Requests that the model server received, each with all that was sent."""

    task: Text | None = None
    kind: Word[Literal["main", "title", "classifier", "reviewer", "compaction", "side"]] | None = (
        None
    )
    tools: Tools = Tools.model_construct()
    headers: Headers = {}
    body: Fields = {}
    images: bool | None = None
    size: Size | None = None

    @property
    def picks(self) -> bool:
        asked = self.tools.has or self.images or (self.size and self.size.min)
        return super().picks or bool(asked) or _ask(self.headers, self.body)

    @property
    def excludes(self) -> bool:
        ruled_out = self.tools.lacks or self.images is False or self.size
        return super().excludes or bool(ruled_out) or _exclude(self.headers, self.body)


class ContentCheck(TextCheck):
    fields: Fields = Field({}, alias="json")

    @property
    def looks_inside(self) -> bool:
        return self.looks_at_text or bool(self.fields)


class FileCheck(ContentCheck):
    """A file in the workspace, or in the lab's home with `~/`."""

    path: LabPath
    exists: bool | None = None
    changed: bool | None = None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.exists is False and self.looks_inside:
            raise ValueError("a file that does not exist has no text to check")
        if self.exists is False and ("*" in self.path or self.path.startswith("$")):
            raise ValueError("a path takes no * or $NAME, so no such file would ever exist")
        return self


class GateCheck(Part):
    """Whether a command got through a gate, or is waiting at it."""

    name: Name
    passed: bool | None = None
    waiting: bool | None = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        exactly_one(self, ("passed", "waiting"), "a gate check")
        return self


class OutputCheck(ContentCheck):
    """The exit code of a `run` step, and what it printed."""

    of: Name
    exit: int | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.exit is None and not self.looks_inside:
            raise ValueError("an output check needs one of exit, contains, lacks, matches, json")
        return self


class Check(Choice):
    """Something that must be true."""

    kinds = ("log", "request", "file", "gate", "output")

    id: Name | None = None
    given: bool = False
    log: LogCheck | None = None
    request: RequestCheck | None = None
    file: FileCheck | None = None
    gate: GateCheck | None = None
    output: OutputCheck | None = None


class Spawn(Part):
    name: Name
    prompt: Text
    tier: Tier = "work"
    model: Text | None = None
    effort: Text | None = None
    agent: Cli | None = None
    role: Word[Literal["task", "host"]] = Field("task", alias="as")
    timeout: Seconds | None = None
    literal: bool = False


class Send(Part):
    to: Text
    text: Text
    tier: Tier | None = None
    literal: bool = False


class Deny(Part):
    task: Text
    reason: Text | None = None


class Switch(Part):
    task: Text
    model: Text


class Keys(Part):
    to: Text
    press: Many[Text]


class Run(Part):
    name: Name
    argv: Annotated[Many[str], Field(min_length=1), BeforeValidator(_words)]
    background: bool = False


class Step(Choice):
    """Something that happens."""

    kinds = (
        *("spawn", "send", "wait", "cancel", "reach", "release", "approve", "deny"),
        *("switch", "keys", "restart", "kill", "run", "expect"),
    )

    id: Name | None = None
    timeout: Seconds | None = None
    spawn: Spawn | None = None
    send: Send | None = None
    wait: Text | None = None
    cancel: Text | None = None
    reach: Name | None = None
    release: Name | None = None
    approve: Text | None = None
    deny: Annotated[Deny | None, _short_for("task")] = None
    switch: Switch | None = None
    keys: Keys | None = None
    restart: Word[Literal["daemon"]] | None = None
    kill: Word[Literal["daemon"]] | None = None
    run: Run | None = None
    expect: Annotated[Many[Check], Field(min_length=1)] | None = None

    @property
    def is_check(self) -> bool:
        """Whether running out of time is a finding here, and not an error."""
        return self.id is not None and self.kind in ("wait", "reach", "expect")

    @property
    def message(self) -> str:
        """What the step sends to a CLI."""
        return self.spawn.prompt if self.spawn else self.send.text if self.send else ""

    @property
    def task(self) -> str | None:
        """The task that the step acts on."""
        if self.kind in ("wait", "cancel", "approve"):
            return str(self.body)
        return getattr(self.body, "to", None) or getattr(self.body, "task", None)


class Write(Part):
    path: Text
    content: str


class McpCall(Part):
    server: Name
    tool: Name
    arguments: dict[str, Data] = {}


class Subagent(Part):
    prompt: Text
    model: Text | None = None
    effort: Text | None = None
    background: bool = False


class RawTool(Part):
    name: Text
    arguments: Data = {}
    namespace: Text | None = None
    flagged: bool = False


class Trigger(ForClis):
    """The part of a rule that says when it fits."""

    task: Text | None = None
    request: Word[Literal["main", "reviewer", "classifier"]] = "main"
    when: Pattern | None = None
    recall: Pattern | None = None
    model: Pattern | None = None
    times: Annotated[int, Field(ge=1)] | None = None


class Block(Choice):
    """One part of a reply: a text, a thought or a call."""

    kinds: ClassVar[tuple[str, ...]] = (
        "say",
        "think",
        "shell",
        "read",
        "write",
        "mcp",
        "subagent",
        "tool",
    )

    say: str | None = None
    phase: Word[Literal["commentary", "final_answer"]] | None = None
    think: Text | None = None
    shell: Text | None = None
    background: bool = False
    read: Text | None = None
    write: Write | None = None
    mcp: McpCall | None = None
    subagent: Annotated[Subagent | None, _short_for("prompt")] = None
    tool: RawTool | None = None

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if self.background and self.shell is None:
            raise ValueError("background goes with shell")
        if self.phase and self.say is None:
            raise ValueError("phase goes with say")
        return self


class Failure(Part):
    status: Annotated[int, Field(ge=400, le=599)]
    body: Data = None
    headers: dict[str, str] = {}


class Usage(Part):
    input: Count = 10
    output: Count = 5
    cached: Count = 0


class Rule(Trigger, Block):
    """One reply of the scripted model, and when it is given."""

    kinds = (*Block.kinds, "blocks", "fail", "hold", "allow")

    blocks: Many[Block] | None = None
    fail: Annotated[Failure | None, _short_for("status")] = None
    hold: Name | None = None
    allow: bool | None = None
    stop: Word[Name] | None = None
    category: Name | None = None
    usage: Usage = Field(default_factory=Usage)
    cut: Word[Literal["inside", "after"]] | None = None
    error: Text | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.allow is not None and self.request == "main":
            raise ValueError("allow goes with request: reviewer or classifier")
        if self.category and self.stop != "refusal":
            raise ValueError("category goes with stop: refusal")
        endings = sorted(self.model_fields_set & {"stop", "usage", "cut", "error"})
        if endings and self.kind in ("fail", "hold"):
            raise ValueError(f"{endings[0]} goes with a reply, and {self.kind} is none")
        return self


class StubTool(Part):
    read_only: bool | None = None
    destructive: bool | None = None


def _by_name(tools: Any) -> Any:
    if isinstance(tools, str):
        return {tools: {}}
    if isinstance(tools, list) and all(isinstance(name, str) for name in tools):
        return {name: {} for name in tools}
    if isinstance(tools, dict):
        return {name: {} if hints is None else hints for name, hints in tools.items()}
    return tools


class McpServer(Part):
    """A command that serves MCP on its standard streams, or the tools of a built-in stub."""

    command: Annotated[Many[Text] | None, Field(min_length=1), BeforeValidator(_words)] = None
    env: dict[str, str] = {}
    tools: Annotated[dict[Name, StubTool] | None, BeforeValidator(_by_name)] = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        exactly_one(self, ("command", "tools"), "an MCP server")
        return self


class Fixtures(Part):
    """What is in the lab before the first step."""

    files: dict[LabPath, Any] = {}
    home: dict[LabPath, Any] = {}
    mcp: dict[Name, Annotated[McpServer, _short_for("command")]] = {}
    env: dict[str, str] = {}
    restore: Many[Feature] = []
    others: Many[Cli] = Field([], alias="with")


class Header(Claim):
    """The keys that are not templates, or that templates are filled in from."""

    sandbox: bool = False
    tokens: Many[Name] = []
    vars: dict[str, Any] = {}
    matrix: dict[str, Annotated[Many[Any], Field(min_length=1)]] = {}


class ScenarioFile(Fixtures, Header):
    """One claim about a CLI, with the steps and checks that show it."""

    model: Many[Rule] = []
    steps: Many[Step]
    expect: Many[Check] = []
