"""The steps, model rules and fixtures of a scenario, once their templates are filled in."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from clivet.claims.claim import Claim, ForClis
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
)
from clivet.scenario.language.checks import Check
from clivet.scenario.language.choice import Choice
from clivet.scenario.language.servers import McpServer, split_words


def _short_for(key: str) -> BeforeValidator:
    """Lets a mapping be written as the value of its main key."""
    return BeforeValidator(
        lambda value: value if value is None or isinstance(value, dict) else {key: value}
    )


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
    argv: Annotated[Many[str], Field(min_length=1), BeforeValidator(split_words)]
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
    agent: Text | None = None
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


class Fixtures(Part):
    """What is in the lab before the first step."""

    files: dict[LabPath, Any] = {}
    home: dict[LabPath, Any] = {}
    mcp: dict[Name, Annotated[McpServer, _short_for("command")]] = {}
    env: dict[str, str] = {}
    plugins: Many[LabPath] = []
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
