"""Which builds a run covers. One process decides, so that every worker collects the same cells."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from clivet import builds, clis, locations
from clivet.errors import ClivetError
from clivet.options import DEFAULT_TOKEN_BUDGET, LIVE
from clivet_reports import store
from clivet_reports.assemble import Target
from clivet_reports.errors import ReportError
from clivet_reports.missing import Settled
lazy from clivet.model.live import Gateway, Live

_KEY = pytest.StashKey["Selection"]()


@dataclass(frozen=True)
class Subject:
    """A CLI under test. It is fetched when its first cell runs."""

    cli: str
    version: str
    path: str | None = None

    @property
    def spec(self) -> builds.Spec:
        if self.path:
            return builds.Spec(self.cli, path=Path(self.path))
        return builds.Spec(self.cli, self.version)


@dataclass
class Selection:
    subjects: list[Subject]
    settled: Settled
    """With `--missing`, what is already known of these builds."""
    live_budget: int | None
    gateway: tuple[str, str, str] = ("", "", "")
    """The URL, the model and the label."""

    @staticmethod
    def of(config: pytest.Config) -> Selection:
        if _KEY not in config.stash:
            worker = getattr(config, "workerinput", {})
            try:
                given = worker.get("clivet")
                selection = msgspec.json.decode(given, type=Selection) if given else _make(config)
            except (ClivetError, ReportError) as error:
                raise pytest.UsageError(str(error)) from None
            if selection.live_budget:  # Workers share nothing, so each gets its part.
                share = selection.live_budget // worker.get("workercount", 1)
                selection = replace(selection, live_budget=max(1, share))
            config.stash[_KEY] = selection
        return config.stash[_KEY]

    def for_workers(self) -> bytes:
        return msgspec.json.encode(self)

    @cached_property
    def live(self) -> Live | None:
        if self.live_budget is None:
            return None
        return Live(dict(os.environ), clis.dialects(), self.live_budget, Gateway(*self.gateway))

    def target(self, subject: Subject, sha256: str = "") -> Target:
        live = self.live
        unlabelled = live.custom_endpoint(subject.cli) if live and not live.gateway.label else None
        given = builds.fetch(subject.spec).sha256 if subject.path else ""
        return Target(
            cli=subject.cli,
            version=subject.version,
            platform=builds.platform_tag(),
            mode="live" if self.live else "scripted",
            sha256=given or sha256,
            local=bool(given) and given != builds.published_hash(subject.cli, subject.version),
            address=_short_digest(unlabelled) if unlabelled else "",
            endpoint=live.label(subject.cli) if live else "",
            model=live.gateway.model if live else "",
        )

    def companion(self, cli: str) -> builds.Spec:
        """The build that takes part in another CLI's cell: the one chosen, or else the pin."""
        chosen = [subject for subject in self.subjects if subject.cli == cli]
        return chosen[0].spec if len(chosen) == 1 else builds.parse(cli)


def _short_digest(address: str) -> str:
    """Enough to tell a project's endpoints apart, and too little to confirm a guess by."""
    return hashlib.sha256(address.encode(errors="replace")).hexdigest()[:5]


def evidence_folder(config: pytest.Config) -> Path:
    start = config.invocation_params.dir
    return start / locations.evidence(config.option.clivet_evidence, start)


def _make(config: pytest.Config) -> Selection:
    option: Any = config.option
    for name in () if option.clivet_live else LIVE:
        if getattr(option, f"clivet_{name.replace('-', '_')}"):
            raise ClivetError(f"--{name} goes with --live")
    if (folder := evidence_folder(config)).is_file():
        raise ClivetError(f"{folder} is a file; --evidence takes a folder")
    subjects: dict[tuple[str, str], Subject] = {}
    for spec in (
        spec
        for text in option.clivet_cli or clis.chosen(config.invocation_params.dir)
        for spec in builds.resolve(text)
    ):
        version = spec.version or builds.fetch(spec).version
        subject = Subject(spec.cli, version, str(spec.path) if spec.path else None)
        if subjects.setdefault((spec.cli, version), subject) != subject:
            raise ClivetError(f"two builds are both {spec.cli} {version}; run them one at a time")
    budget = None
    if option.clivet_live:
        budget = option.clivet_token_budget or DEFAULT_TOKEN_BUDGET
    gateway = (option.clivet_endpoint or "", option.clivet_model or "", option.clivet_label or "")
    selection = Selection(list(subjects.values()), Settled(), budget, gateway)
    if live := selection.live:
        custom = [live.custom_endpoint(cli) for cli in live.dialects]  # It refuses a bad URL.
        if live.gateway.label and not any(custom):
            raise ClivetError("--label goes with --endpoint")
    if not option.clivet_missing:
        return selection
    targets = [
        selection.target(each, builds.published_hash(each.cli, each.version) or "")
        for each in selection.subjects
    ]
    return replace(selection, settled=Settled.of(store.load(folder), targets))
