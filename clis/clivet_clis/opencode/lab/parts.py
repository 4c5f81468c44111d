"""What the harness needs of OpenCode."""

from clivet.clis.base import LabParts
from clivet_clis.opencode.lab.package import OpenCodePackage
lazy from clivet_clis.opencode.lab.dialect import DIALECT
lazy from clivet_clis.opencode.lab.integration import OpenCodeIntegration
lazy from clivet_clis.opencode.lab.setup import OpenCodeSetup

LAB = LabParts(
    package=OpenCodePackage(),
    setup=lambda: OpenCodeSetup(),
    dialect=lambda: DIALECT,
    integration=lambda: OpenCodeIntegration(),
    slowness=4,
    lacks={
        "background": "OpenCode runs no command or sub-agent in the background",
        "subagent-model": "OpenCode's model cannot choose a sub-agent's model or effort",
    },
)
