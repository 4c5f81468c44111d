"""What the harness needs of Pi."""

from clivet.clis.base import LabParts
from clivet_clis.pi.lab.package import PiPackage
lazy from clivet_clis.pi.lab.dialect import DIALECT
lazy from clivet_clis.pi.lab.integration import PiIntegration
lazy from clivet_clis.pi.lab.setup import PiSetup

LAB = LabParts(
    package=PiPackage(),
    setup=lambda: PiSetup(),
    dialect=lambda: DIALECT,
    integration=lambda: PiIntegration(),
    lacks={
        "approvals": "Pi asks for no approval",
        "background": "Pi runs no command in the background",
        "subagent": "Pi has no sub-agents",
    },
)
