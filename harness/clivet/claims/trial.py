"""One run of a scenario or probe in one lab, and what it found."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from clivet.claims.claim import Control
from clivet.errors import ClivetError, NotRun
from clivet.privacy import impersonal
from clivet_reports.record import Route, Shape
from clivet_reports.redaction import Secrets
from clivet_reports.shapes import shapes_of, tool_shapes
from clivet_reports.text import normalise, printable, well_formed
from clivet_runtime import sessions
from clivet_runtime.errors import DispatchError
lazy from clivet.builds import Build
lazy from clivet.lab import Lab, Live
lazy from clivet.model.faults import Rejection

_STREAMED = re.compile(rb'"stream": ?true')


class Decided(BaseException):
    """Ends a trial that has nothing more to show. A probe's `except Exception` cannot catch it."""


@dataclass(frozen=True)
class Finding:
    """How one check came out."""

    passed: bool
    wanted: str
    found: str = ""
    events: tuple[str, ...] = ()
    """The few events that decided it."""
    id: str = ""
    given: bool = False
    line: int = 0

    def __str__(self) -> str:
        return "; ".join(filter(None, (self.wanted, self.found)))


@dataclass(frozen=True)
class Bench:
    """What the labs of one cell are made from."""

    build: Build
    via: str
    keep: bool = False
    live: Live | None = None
    unconfined: bool = False


@dataclass
class Trial:
    point: int = 0
    """Which point of the matrix."""
    control: Control | None = None
    findings: list[Finding] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    error: str | None = None
    not_run: str | None = None
    line: int = 0
    """Where in its file the trial has got to."""
    notes: list[str] = field(default_factory=list)
    """Shown under a failure, but not kept as evidence."""
    shapes: set[Shape] = field(default_factory=set)
    tokens: int = 0
    rejected: str = ""
    """The field for which a live endpoint refused a request."""
    route: Route | None = None
    """How the CLI under test was really started, if not as the cell says."""
    switched_off: list[str] = field(default_factory=list)
    """What the lab switched off in it."""
    lab: Lab | None = None
    secrets: Secrets = field(default_factory=Secrets)

    @property
    def failed(self) -> list[Finding]:
        return [finding for finding in self.findings if not (finding.passed or finding.given)]

    @property
    def bit(self) -> bool:
        """Whether the control's check was reached and found false."""
        return self.control is not None and any(f.id == self.control.breaks for f in self.failed)

    def record(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.line = finding.line or self.line
        if finding.given and not finding.passed:
            raise ClivetError(f"a precondition is false, so the claim was not tested: {finding}")
        if self.control and finding.id == self.control.breaks:
            raise Decided

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn what is raised into the trial's result. Anything unforeseen is left to pytest."""
        try:
            yield
        except Decided:
            pass
        except NotRun as reason:
            self.not_run = str(reason)
        except TimeoutError as error:
            self.error = self.error or f"timed out waiting for {error or 'the CLI'}"
        except (ClivetError, DispatchError) as error:
            self.error = self.error or str(error)

    @contextmanager
    def open_lab(self, bench: Bench, others: list[Build]) -> Iterator[Lab]:
        with Lab(
            [bench.build, *others], keep=bench.keep, live=bench.live, unconfined=bench.unconfined
        ) as lab:
            self.lab = lab
            yield lab
            self.tokens = lab.model.tokens
            if faults := lab.model.errors:
                self._blame(faults[0])
            self._check_subject(lab, bench.build.cli)
            self.switched_off = lab.switched_off(bench.build.cli)
            if self.failed and self.switched_off:
                self.notes.append(
                    f"the lab switched off {', '.join(self.switched_off)};"
                    " `restore` gives one back (docs/scenarios.md)"
                )
            if self.control is None:
                self._take_shapes(lab, bench.build.cli)

    def shown(self, text: str) -> str:
        """Text for a terminal or a JUnit file."""
        return "\n".join(map(printable, well_formed(self._hidden(text)).splitlines()))

    def kept(self, text: str, limit: int = 200) -> str:
        """Text for the evidence, which is the same in every run and on every machine."""
        text = self._hidden(text)
        return normalise(self.lab.scrub(text) if self.lab else impersonal(text), limit)

    def _check_subject(self, lab: Lab, cli: str) -> None:
        """A verdict is about the build under test, so that build must be what ran."""
        if impostor := lab.impostor():
            self.error = impostor
        elif any(_STREAMED.search(body) for body in lab.model.unanswered):
            self.error = self.error or "a CLI asked its model at a path that the lab does not serve"
        elif self.findings and not (self.control or self.error or lab.started(cli)):
            self.error = f"{cli} never ran, so this says nothing about it"

    def _hidden(self, text: str) -> str:
        """Without secrets, and with gates by their names."""
        if self.lab and self.lab.live:
            text = self.lab.live.scrub(text)
        text = (self.secrets | Secrets.named_in(self.lab.env if self.lab else {})).hide(text)
        for gate in self.lab.gates.values() if self.lab else ():
            text = text.replace(gate.command, f"gate {gate.name}")
        return text

    def _blame(self, fault: ClivetError) -> None:
        """A fault of the model's is the cause of whatever else went wrong."""
        if isinstance(fault, Rejection) and self.control is None:
            self.error, self.rejected = None, fault.field
            found = f"it rejects {fault.field}; {fault}" if fault.field else str(fault)
            wanted = "wanted the endpoint to accept the CLI's requests"
            self.findings = [Finding(False, wanted, found, id="accepted")]
        else:
            self.error = str(fault)

    def _take_shapes(self, lab: Lab, cli: str) -> None:
        logs = sessions.home(cli, lab.env).sessions()
        self.shapes.update(shapes_of("log", (each for log in logs for each in log.records())))
        main = [each for each in lab.model.requests if each.cli == cli and each.kind == "main"]
        self.shapes.update(tool_shapes(tool for request in main for tool in request.tools))
