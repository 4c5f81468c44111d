"""A cell: one claim on one CLI version, platform, mode and route."""

import shlex
import sys
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from clivet import clis
from clivet.claims.claim import Claim
from clivet.claims.outcome import CellOutcome, Plan
from clivet.claims.trial import Bench, Trial
from clivet.plugin.selection import Subject
from clivet.privacy import impersonal
from clivet_reports import record
from clivet_reports.redaction import Secrets
from clivet_reports.versions import version_key
from clivet_runtime.system import paths
lazy from clivet.environment import base_environment

PLATFORM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)

_PLATFORMS = {"linux", "macos", "windows", "posix"}
_SCRIPTED_SECS = 30
_LIVE_FACTOR = 10


@dataclass(frozen=True)
class Declared:
    """A scenario or a probe, as collected."""

    claim: Claim
    basis: record.Basis
    path: str
    """What `clivet run` takes to run it."""
    line: int
    digest: str
    secrets: Secrets = field(default_factory=Secrets)
    software: tuple[record.Software, ...] = ()
    digest_alone: str = ""
    others: Mapping[str, Set[str]] = field(default_factory=dict)
    """The further CLIs that its labs need, by the CLI under test."""


@dataclass(frozen=True)
class Cell:
    declared: Declared
    recorded_path: str
    subject: Subject
    via: record.Via
    mode: record.Mode
    points: tuple[str, ...] = ("",)

    @property
    def name(self) -> str:
        route = f"-{self.via}" if self.via == "terminal" else ""
        return f"{self.subject.cli}-{self.subject.version}{route}"

    @property
    def seconds(self) -> float:
        limit = self.declared.claim.timeout or _SCRIPTED_SECS
        limit *= clis.parts(self.subject.cli).slowness
        return max(limit, _SCRIPTED_SECS * _LIVE_FACTOR) if self.mode == "live" else limit

    def obstacle(self, slow: bool) -> str | None:
        """Why the cell cannot run here."""
        claim = self.declared.claim
        cli, package = self.subject.cli, clis.package(self.subject.cli)
        is_probe = self.declared.path.partition("::")[0].endswith(".py")
        oldest = package.oldest_for_probes if is_probe else package.oldest_for_scenarios
        if not self.subject.path and version_key(self.subject.version) < version_key(oldest):
            return f"needs {cli} {oldest} or later; `clivet diff` surveys older versions"
        if self.mode not in claim.modes:
            return "needs a live model (--live)"
        platforms = {need.lower() for need in claim.needs} & _PLATFORMS
        if platforms and not platforms & {PLATFORM, "posix" if PLATFORM != "windows" else ""}:
            return f"needs {' or '.join(sorted(platforms))}"
        for need in claim.needs:
            if need.lower() == "slow":
                if not slow:
                    return "is slow (--slow)"
            elif need.lower() not in _PLATFORMS and not _installed(need):
                return f"needs the program {need}"
        return None

    def plan(self, repeat: int, controls: bool) -> Plan:
        claim, cli = self.declared.claim, self.subject.cli
        where = (cli, self.subject.version, PLATFORM, self.mode, self.via)
        return Plan(
            self.points,
            [control for control in claim.controls if controls and cli in control.clis],
            [known for known in claim.known if known.covers(*where)],
            repeat,
        )

    def result(self, verdict: CellOutcome) -> record.Result:
        declared, claim, telling = self.declared, self.declared.claim, _worst_run(verdict)
        controls = [(trial, trial.control) for trial in verdict.controls if trial.control]
        route = next((trial.route for trial in telling if trial.route), self.via)
        return record.Result(
            id=claim.id,
            via=route,
            asked=None if route == self.via else self.via,
            switched_off=tuple(dict.fromkeys(each for t in telling for each in t.switched_off)),
            outcome=verdict.outcome,
            claim=" ".join(claim.claim.split()),
            limits=" ".join(claim.limits.split()),
            topic=impersonal(claim.topic),  # It is the folder's name, which may be a home.
            basis=declared.basis,
            path=self.recorded_path,
            digest=declared.digest,
            digest_alone=declared.digest_alone,
            software=declared.software,
            reason=_reason(verdict, declared.secrets),
            known=verdict.known,
            rejected=next((t.kept(t.rejected) for t in telling if t.rejected), ""),
            runs=max(1, len(verdict.runs)),
            held=verdict.held if verdict.outcome == "flaky" else 0,
            steps=tuple(self._at(t, t.kept(step)) for t in telling for step in t.steps),
            checks=tuple(
                record.Check(
                    id=self._at(trial, finding.id),
                    passed=finding.passed,
                    wanted=trial.kept(finding.wanted),
                    found=trial.kept(finding.found),
                    events=tuple(map(trial.kept, finding.events)),
                    given=finding.given,
                )
                for trial in telling
                for finding in trial.findings
            ),
            controls=tuple(
                record.Control(change=self._at(t, t.kept(str(c))), breaks=c.breaks, bit=t.bit)
                for t, c in controls
            ),
        )

    def message(self, verdict: CellOutcome, options: list[str]) -> str:
        """Why the cell is red: where, what was wanted and found, and how to see it again."""
        file, lines = self.declared.path.partition("::")[0], []
        subject = f"{self.subject.cli} {self.subject.version}"
        subject += " via terminal" if self.via == "terminal" else ""
        for complaint in verdict.complaints:
            trial = complaint.trial
            line = complaint.line or trial.line or self.declared.line
            lines.append(f"{file}:{line}: {subject}: {trial.shown(complaint.headline)}")
            lines += [f"  {text}" for text in trial.shown(complaint.detail).splitlines()]
        last = verdict.complaints[-1].trial
        lines += [f"  {text}" for note in last.notes for text in last.shown(note).splitlines()]
        again = ["clivet", "run", self.declared.path, "--cli", str(self.subject.spec), *options]
        if len(self.declared.claim.via) > 1:
            again += ["--via", self.via]
        return "\n".join([*lines, f"  again: {shlex.join(again)} --keep"])

    def _at(self, trial: Trial, text: str) -> str:
        label = trial.kept(self.points[trial.point])
        return f"{text} [{label}]" if label else text


def _worst_run(verdict: CellOutcome) -> list[Trial]:
    """The repeat that the evidence shows. A known failure in one must not hide another's."""
    complained_of = (
        run
        for each in verdict.complaints
        for run in verdict.runs
        if any(t is each.trial for t in run)
    )
    return next(complained_of, verdict.telling) if verdict.outcome == "fails" else verdict.telling


def _reason(verdict: CellOutcome, secrets: Secrets) -> str:
    for complaint in verdict.complaints if verdict.outcome == "fails" else ():
        trial = complaint.trial
        for finding in trial.failed:
            if f'"{finding.id}" failed' in complaint.headline:  # So it is not a known one.
                return trial.kept(f"{finding.id}: {finding}", 400)
    return impersonal(secrets.hide(verdict.reason))


def _installed(program: str) -> bool:
    """Whether a lab would find it, whose PATH holds more than this process's does."""
    return paths.find_program(program, base_environment(Path())) is not None


CELL = pytest.StashKey[Cell]()
RUNNING = pytest.StashKey[tuple[Bench, Trial]]()
"""On an item: the trial that it is to carry out now."""
INVALID = pytest.StashKey[bool]()
"""On a collector: it met a scenario or probe with a mistake, so nothing is to run."""


def refusal(collector: pytest.Collector, error: Exception) -> Exception:
    collector.stash[INVALID] = True
    return pytest.Collector.CollectError(Secrets().hide(str(error)))
