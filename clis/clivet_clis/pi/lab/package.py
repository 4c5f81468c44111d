"""Pi on npm."""

from clivet.clis.base import NodePackage


class PiPackage(NodePackage):
    name = "@earendil-works/pi-coding-agent"
    program = "pi"
    pin = "1.12.0"
