"""The evidence of a user's own test or command. Nothing sabotages either, so it has no control."""

import hashlib
import os
from pathlib import Path

from clivet.integration.agent_lab import AgentLab
from clivet.plugin import software
from clivet_reports import record
from clivet_reports.redaction import Secrets
from clivet_reports.text import normalise, well_formed

UNASKED = "the build under test never asked the model"


def result(
    lab: AgentLab,
    *,
    basis: record.Basis,
    id: str,
    claim: str,
    path: str,
    source: str,
    outcome: record.Outcome,
    reason: str,
    project: Path,
) -> record.Result:
    secrets = Secrets.named_in(os.environ)

    def kept(text: str) -> str:
        return normalise(secrets.hide(lab.scrub(well_formed(text))), 400)

    return record.Result(
        id=kept(id),
        via="command",
        outcome=outcome,
        claim=kept(claim),
        topic={"test": "tests", "exec": "commands"}[basis],
        basis=basis,
        path=kept(path),
        digest=hashlib.sha256(well_formed(source).encode()).hexdigest()[:16],
        software=software.whole(project),
        reason=kept(reason),
    )
