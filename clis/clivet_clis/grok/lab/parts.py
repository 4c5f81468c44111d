"""What the harness needs of Grok."""

from pathlib import Path

from clivet.clis.base import LabParts
from clivet_clis.grok.lab.package import GrokPackage
lazy from clivet_clis.grok.lab.dialect import DIALECT
lazy from clivet_clis.grok.lab.integration import GrokIntegration
lazy from clivet_clis.grok.lab.raw import GrokRaw
lazy from clivet_clis.grok.lab.setup import GrokSetup
lazy from clivet_clis.grok.lab.terminal import GrokInterface

LAB = LabParts(
    package=GrokPackage(),
    setup=lambda: GrokSetup(),
    dialect=lambda: DIALECT,
    raw=lambda: GrokRaw,
    terminal=lambda: GrokInterface(),
    integration=lambda: GrokIntegration(),
    survey=Path(__file__).with_name("survey"),
    by_default=True,
)
