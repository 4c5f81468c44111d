"""Puts the outcome of `clivet exec` on record."""

import argparse
import shlex
from pathlib import Path

from clivet import builds, locations, project_settings
from clivet.integration.agent_lab import AgentLab
from clivet.integration.command import Ending
from clivet.plugin import own_results
from clivet.plugin.selection import Selection, Subject
from clivet_reports import store
from clivet_reports.assemble import Observation, assemble
from clivet_reports.missing import Settled
from clivet_reports.record import Outcome
from clivet_runtime import __version__


def record(lab: AgentLab, spec: builds.Spec, args: argparse.Namespace, ending: Ending) -> None:
    line = shlex.join(args.command)
    outcome: Outcome
    if ending.faults:
        outcome, reason = "error", ending.faults[0]
    elif not lab.model.requests:
        outcome, reason = "error" if ending.code else "not-run", own_results.UNASKED
    else:
        outcome, reason = ("fails", f"exit code {ending.code}") if ending.code else ("holds", "")
    script = args.rules.read_text(encoding="latin-1") if args.rules else ""
    options = shlex.join(["--model", args.rules.as_posix()]) + " " if args.rules else ""
    result = own_results.result(
        lab,
        basis="exec",
        id=line,
        claim=f"{line} passes.",
        path=f"{options}-- {line}",
        source=f"{line}\n{script}",
        outcome=outcome,
        reason=reason,
        project=project_settings.top(Path.cwd()),
    )
    subject = Subject(spec.cli, lab.version, str(spec.path) if spec.path else None)
    target = Selection([subject], Settled(), None).target(subject, lab.build.sha256)
    for each in assemble([Observation(target=target, result=result)], __version__):
        store.write(locations.evidence(args.evidence, Path.cwd()), each)
