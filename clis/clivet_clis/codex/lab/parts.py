"""What the harness needs of Codex."""

from pathlib import Path

from clivet.clis.base import LabParts
from clivet_clis.codex.lab.package import CodexPackage
lazy from clivet_clis.codex.lab.dialect import DIALECT
lazy from clivet_clis.codex.lab.integration import CodexIntegration
lazy from clivet_clis.codex.lab.raw import CodexRaw
lazy from clivet_clis.codex.lab.setup import CodexSetup
lazy from clivet_clis.codex.lab.terminal import CodexInterface

LAB = LabParts(
    package=CodexPackage(),
    setup=lambda: CodexSetup(),
    dialect=lambda: DIALECT,
    raw=lambda: CodexRaw,
    terminal=lambda: CodexInterface(),
    integration=lambda: CodexIntegration(),
    survey=Path(__file__).with_name("survey"),
    by_default=True,
)
