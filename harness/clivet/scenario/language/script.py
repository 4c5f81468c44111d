"""One way to run a scenario: for one CLI, one point of its matrix, and at most one control."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, TypeVar

from pydantic import BaseModel

from clivet import project_settings
from clivet.claims.claim import Control, ForClis
from clivet.claims.document import Document, Place, typed
from clivet.claims.validation import Fault, Faults, keys_of, validate
from clivet.clis import defaults, names
from clivet.scenario.language import copies
from clivet.scenario.language.schema import Fixtures, Header, Step, Trigger
from clivet.scenario.language.templates import Context, Lookup, Withheld, render

M = TypeVar("M", bound=BaseModel)

BUILT_IN_NAMES = ("cli", "gate", "models", "outputs", "tasks")
NO_VALUE = "has no value for"
"""In the fault of a per-CLI value that is used on a CLI with no entry."""

_DEFAULT = "default"
_PER_CLI = ("vars", "home", "mcp", "env")


@dataclass(frozen=True)
class Source:
    """A piece of the file, with its templates not yet filled in."""

    place: Place
    data: Any

    def build(self, model: type[M], context: Context) -> M:
        return validate(model, render(self.data, context, self.place), self.place)

    def get(self, key: str) -> Any:
        return self.data.get(key) if isinstance(self.data, dict) else None

    def items(self, key: str) -> list[Source]:
        """The entries of the list under `key`, which may be written as its only entry."""
        value = self.get(key)
        if isinstance(value, list):
            return [Source((*self.place, key, index), item) for index, item in enumerate(value)]
        return [] if value is None else [Source((*self.place, key), value)]


@dataclass(frozen=True)
class Entry:
    """One file, MCP server or variable of the lab, or the whole of `with`."""

    key: str
    name: str | None
    source: Source

    def build(self, context: Context) -> Fixtures:
        place = self.source.place
        data = render(self.source.data, context, place)
        if self.name is not None:
            data = {str(render(self.name, context, place)): data}
        try:
            return validate(Fixtures, {self.key: data})
        except Faults as error:
            depth = 1 if self.name is None else 2
            moved = (replace(f, place=(*place, *f.place[depth:])) for f in error.faults)
            raise Faults(*moved) from None


@dataclass(frozen=True)
class Values:
    """What templates are filled in from: the real things in a run, stand-ins at collection."""

    tokens: Mapping[str, str]
    models: Sequence[str]
    gate: Callable[[str], str]
    task: Callable[[str], Any]
    output: Callable[[str], str]


@dataclass(frozen=True)
class Script:
    document: Document
    header: Header
    cli: str
    point: Mapping[str, Source]
    control: Control | None = None
    obstacle: str | None = None
    """Why it cannot run on this CLI, though the file is sound."""

    @staticmethod
    def each(document: Document, header: Header, cli: str) -> Iterator[Script]:
        """The scripts of one cell, without controls: one for each point of the matrix."""
        matrix = Source(("matrix",), document.data.get("matrix"))
        for values in product(*(matrix.items(name) for name in header.matrix)):
            yield Script(document, header, cli, dict(zip(header.matrix, values, strict=True)))

    def under(self, control: Control) -> Script:
        return replace(self, control=control)

    @property
    def label(self) -> str:
        """Tells this point of the matrix from the others."""
        return ", ".join(f"{name}={source.data}" for name, source in self.point.items())

    @cached_property
    def steps(self) -> list[Source]:
        steps = [
            step
            for step in self.mine(self._root.items("steps"))
            if self.mine(checks := step.items("expect")) or not checks
        ]
        if self.control is None:
            return steps
        by_id = {str(step.get("id")): step for step in steps}
        for name, other in self.control.replace.items():
            source = Source((*self._control_place, "replace", name), other)
            if isinstance(other, str):
                source = by_id.get(other, source)
            data = source.data | {"id": name} if isinstance(source.data, dict) else source.data
            steps = [Source(source.place, data) if s.get("id") == name else s for s in steps]
        return [step for step in steps if step.get("id") not in self.control.without]

    @cached_property
    def expect(self) -> list[Source]:
        return self.mine(self._root.items("expect"))

    @property
    def checks(self) -> list[Source]:
        """Those of `expect`, and those inside steps."""
        return self.expect + [c for step in self.steps for c in self.mine(step.items("expect"))]

    @cached_property
    def rules(self) -> list[Source]:
        return self.mine(self._root.items("model"))

    @cached_property
    def variables(self) -> dict[str, Source]:
        return {**self.point, **self.section("vars"), **self.replaced}

    @cached_property
    def replaced(self) -> dict[str, Source]:
        """The vars that the control sets."""
        if self.control is None:
            return {}
        return self._entries((*self._control_place, "set"), self.control.set)

    def mentions(self, word: str) -> bool:
        """Whether the word is in anything that is run, or put into the lab."""
        parts = [*self.steps, *self.rules, *self.variables.values()]
        parts += [entry.source for entry in self.fixtures]
        sources = filter(None, (copies.origin(part.data, self.document.path) for part in parts))
        # A path that is a template is not known yet, so it may hold anything.
        return word in str([part.data for part in parts]) or any(
            not source.exists()
            or any(word.encode() in file.read_bytes() for _, file in copies.members(source))
            for source in sources
        )

    def step(self, source: Source, context: Context) -> Step:
        """Build a step, less any of its checks that are for other CLIs."""
        checks = source.items("expect")
        if len(mine := self.mine(checks)) < len(checks):
            source = Source(source.place, source.data | {"expect": [c.data for c in mine]})
        return source.build(Step, context)

    def mine(self, sources: list[Source]) -> list[Source]:
        """Leave out what `clis` gives to others. A faulty `clis` stays in, to be reported."""
        return [source for source in sources if self._applies(source.get("clis"))]

    def section(self, key: str) -> dict[str, Source]:
        section = self._root.get(key)
        if not isinstance(section, dict):
            return {}
        if key in _PER_CLI:
            return self._entries((key,), section)
        return {name: Source((key, name), value) for name, value in section.items()}

    def unset(self, key: str) -> list[str]:
        """The names in a section that have a value for other CLIs, and none for this one."""
        section = self._root.get(key)
        return self._unset((key,), section) if isinstance(section, dict) else []

    @property
    def unset_by_control(self) -> list[str]:
        return self._unset((*self._control_place, "set"), self.control.set) if self.control else []

    def lack(self, name: str) -> str:
        return f'"{name}" {NO_VALUE} {self.cli}; give it one, or a {_DEFAULT}'

    @cached_property
    def fixtures(self) -> list[Entry]:
        entries = []
        for key in keys_of(Fixtures):
            whole = self._root.get(key)
            if isinstance(whole, dict):
                entries += [Entry(key, name, found) for name, found in self.section(key).items()]
            elif whole is not None:
                entries.append(Entry(key, None, Source((key,), whole)))
        return entries

    def context(self, values: Values, *, for_model: bool = False) -> dict[str, Any]:
        """The names that templates can use. The model gets none that could hold a token."""
        context: dict[str, Any] = {
            "cli": self.cli,
            "project": project_settings.top(self.document.path.absolute().parent).as_posix(),
            "models": values.models,
            "gate": values.gate,
            "tasks": Withheld("vars are filled in before any task exists"),
            "outputs": Withheld("outputs is for steps and checks"),
            **values.tokens,
        }
        context |= {name: Withheld(self.lack(name)) for name in self.unset("vars")}
        if for_model:
            context |= {name: _withheld(f'the token "{name}"') for name in values.tokens}
        faults: list[Fault] = []
        for name, source in self.variables.items():
            try:
                value = render(source.data, context, source.place)
                context[name] = typed(value, keep_spelling=True)
            except Faults as error:
                faults += error.faults
                context[name] = _withheld(f'"{name}", which holds a token')
        if faults and not for_model:
            raise Faults(*faults)
        context["tasks"] = Lookup(values.task)
        return context if for_model else context | {"outputs": Lookup(values.output)}

    @property
    def _root(self) -> Source:
        return Source((), self.document.data)

    @property
    def _control_place(self) -> Place:
        assert self.control is not None
        return control_place(self.document, self.header, self.control)

    def _unset(self, place: Place, mapping: Mapping[str, Any]) -> list[str]:
        mine = self._entries(place, mapping)
        anyones = (name for cli in names() for name in self._entries(place, mapping, cli))
        return [name for name in dict.fromkeys(anyones) if name not in mine]

    def _entries(
        self, place: Place, mapping: Mapping[str, Any], cli: str | None = None
    ) -> dict[str, Source]:
        """The entries of a mapping, with a CLI's own, or else the default, for those by CLI."""
        cli = cli or self.cli
        shared: dict[str, Source] = {}
        groups: dict[str, dict[str, Source]] = {}
        grouped = any(self._is_group(place, name, value) for name, value in mapping.items())
        for name, value in mapping.items():
            inner = value if isinstance(value, dict) else {}
            sources = {key: Source((*place, name, key), item) for key, item in inner.items()}
            if self._is_group(place, name, value, (cli, _DEFAULT) if grouped else (cli,)):
                groups[name.lower()] = sources
                if name.lower() != _DEFAULT and not self._is_group(place, name, value):
                    shared[name] = Source((*place, name), value)  # As it is on the other CLIs.
            elif self._by_cli({key.lower() for key in inner}):
                by_cli = {key.lower(): source for key, source in sources.items()}
                if source := by_cli.get(cli) or by_cli.get(_DEFAULT):
                    shared[name] = source
            else:
                shared[name] = Source((*place, name), value)
        return shared | groups.get(_DEFAULT, {}) | groups.get(cli, {})

    @cached_property
    def _named(self) -> set[str]:
        """The CLIs whose names are keywords in this file, whatever else is installed."""
        return {*defaults(), *(self.header.clis if self._root.get("clis") else ())}

    def _is_group(self, place: Place, name: str, value: Any, more: Sequence[str] = ()) -> bool:
        """Whether the entry holds the values of one CLI."""
        if not isinstance(value, dict) or (place == ("mcp",) and {"command", "tools"} & {*value}):
            return False  # A server may be named after a CLI.
        # A var can be any mapping, so it is not taken for a CLI that only happens to be installed.
        further = names() if place in (("env",), ("home",), ("mcp",)) else ()
        return name.lower() in {*self._named, *further, *more}

    def _by_cli(self, keys: set[str]) -> bool:
        return bool(keys & self._named) or (_DEFAULT in keys and keys <= {_DEFAULT, *names()})

    def _applies(self, clis: Any) -> bool:
        try:
            return clis is None or self.cli in validate(ForClis, {"clis": clis}).clis
        except Faults:
            return True


def control_place(document: Document, header: Header, control: Control) -> Place:
    return Source((), document.data).items("controls")[header.controls.index(control)].place


def trigger_of(rule: Source, context: Context) -> Trigger:
    """A rule's conditions. Its reply can be filled in only once they have matched."""
    data = rule.data
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if key in Trigger.model_fields}
    return Source(rule.place, data).build(Trigger, context)


def groups_of(trigger: Trigger) -> list[str]:
    patterns = filter(None, (trigger.when, trigger.recall))
    return [name for pattern in patterns for name in re.compile(pattern).groupindex]


def _withheld(what: str) -> Withheld:
    return Withheld(
        f"model cannot name {what}: it may know only what the CLI sent."
        " Capture the value with a named group in when or recall"
    )
