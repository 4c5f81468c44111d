"""The checks of a scenario, once their templates are filled in."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from clivet.claims.document import typed
from clivet.claims.fields import (
    Count,
    LabPath,
    Many,
    Name,
    Part,
    Pattern,
    Text,
    Word,
    exactly_one,
)
from clivet.claims.validation import Faults, validate
from clivet.scenario.language.choice import Choice
from clivet_runtime.clis.events import Kind, Status

_FOUND_ON = {"tool": ("tool_call", "tool_result"), "status": ("tool_result", "turn_end")}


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
