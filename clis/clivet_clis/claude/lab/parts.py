"""What the harness needs of Claude Code."""

from pathlib import Path

from clivet.clis.base import LabParts
from clivet_clis.claude.lab.package import ClaudePackage
lazy from clivet_clis.claude.lab.dialect import DIALECT
lazy from clivet_clis.claude.lab.integration import ClaudeIntegration
lazy from clivet_clis.claude.lab.raw import ClaudeRaw
lazy from clivet_clis.claude.lab.setup import ClaudeSetup
lazy from clivet_clis.claude.lab.terminal import ClaudeInterface

LAB = LabParts(
    package=ClaudePackage(),
    setup=lambda: ClaudeSetup(),
    dialect=lambda: DIALECT,
    raw=lambda: ClaudeRaw,
    terminal=lambda: ClaudeInterface(),
    integration=lambda: ClaudeIntegration(),
    survey=Path(__file__).with_name("survey"),
    by_default=True,
)
