"""Gives the survey of a version: from the evidence, or else taken now and kept there."""

import datetime
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from clivet import builds
from clivet.errors import ClivetError, UsageError
from clivet.survey import plan
from clivet_reports.builds import local_name
from clivet_reports.surveys import prose
from clivet_reports.surveys import survey as stored
from clivet_reports.surveys.survey import Survey
from clivet_reports.versions import version_key
lazy from clivet.survey.take import take

_LOGGED_EVERY = 25


def can_survey(cli: str, version: str) -> bool:
    return version_key(version) >= version_key(plan.load(cli).habits.oldest)


def check_age(cli: str, version: str) -> None:
    if not can_survey(cli, version):
        oldest = plan.load(cli).habits.oldest
        raise UsageError(f"{cli} {version} is too old to survey; the oldest version is {oldest}")


def record(evidence: Path, specs: Sequence[builds.Spec]) -> int:
    """Surveys each build, and gives an exit code: 1 if anything could not be surveyed."""
    for spec in specs:
        if spec.version:
            check_age(spec.cli, spec.version)
    faults = []
    for spec in specs:
        try:
            situations = ensure(evidence, spec).situations
        except ClivetError as error:  # One build that is not published leaves the others to do.
            faults.append(str(error))
        else:
            faults += [f"{spec}: {name}: {o.error}" for name, o in situations.items() if o.error]
    for fault in faults:
        print(f"clivet: {fault}", file=sys.stderr)
    return int(bool(faults))


def ensure(evidence: Path, spec: builds.Spec) -> Survey:
    """Only the situations that the evidence lacks in their present form are played."""
    version = _name(builds.fetch(spec)) if spec.path else str(spec.version)
    check_age(spec.cli, version)
    wanted = plan.load(spec.cli)
    path = stored.path_of(evidence, spec.cli, version, builds.platform_tag())
    known = stored.read(path) if path.exists() else None
    current = {
        name: observed
        for name, observed in (known.situations if known else {}).items()
        if name in wanted.situations and observed.digest == wanted.digest(name)
        if not observed.error
    }
    missing = [name for name in wanted.situations if name not in current]
    if known and not missing:
        return msgspec.structs.replace(known, situations=current)
    survey = fresh(spec, missing)
    played = current | survey.situations
    survey.situations = {name: played[name] for name in wanted.situations}
    stored.write(evidence, survey)
    return survey


def fresh(spec: builds.Spec, names: Sequence[str] | None = None, quiet: bool = False) -> Survey:
    """Plays these situations, or all. Only the vendor's prose is kept, in the cache."""
    build, wanted, started = builds.fetch(spec), plan.load(spec.cli), time.monotonic()
    names = list(wanted.situations) if names is None else names

    def progress(done: int) -> None:
        if not quiet:
            _tell(build, len(names), started, done)

    progress(0)
    situations, texts = take(build, wanted, names, progress)
    prose.add(builds.cache_directory(), build.cli, _name(build), texts)
    return Survey(
        cli=build.cli,
        version=_name(build),
        platform=builds.platform_tag(),
        sha256=build.sha256,
        date=f"{datetime.datetime.now(datetime.UTC):%Y-%m-%dT%H:%M:%SZ}",
        situations=situations,
    )


def _name(build: builds.Build) -> str:
    """A binary of the user's never takes the place of the published one."""
    return build.version if build.folder else local_name(build.version, build.sha256)


def _tell(build: builds.Build, total: int, started: float, done: int) -> None:
    line = f"{build}: surveyed {done} of {total} situations in {time.monotonic() - started:.0f} s"
    if sys.stderr.isatty():
        print(f"\r{line}", end="\n" * (done == total), file=sys.stderr, flush=True)
    elif done == total or done % _LOGGED_EVERY == 0:
        print(line, file=sys.stderr, flush=True)
