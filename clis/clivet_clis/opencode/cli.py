"""OpenCode."""

from clivet_runtime.clis.cli import Cli, HomeFolder
lazy from clivet_clis.opencode import host, log, tables
lazy from clivet_clis.opencode.driver import OpenCodeDriver
lazy from clivet_clis.opencode.lab.parts import LAB
lazy from clivet_runtime.clis.driver import Driver
lazy from clivet_runtime.clis.host import Host
lazy from clivet_runtime.clis.logs import Logs
lazy from clivet_runtime.sessions.rows import Rows


class OpenCode(Cli):
    name = "opencode"
    title = "OpenCode"
    home = HomeFolder("XDG_DATA_HOME", ".local/share/opencode", below="opencode")
    optional = True

    @property
    def sessions(self) -> Logs:
        return Logs(Rows(tables), log)

    @property
    def driver(self) -> type[Driver]:
        return OpenCodeDriver

    @property
    def host(self) -> Host:
        return host

    @property
    def lab(self) -> object:
        return LAB


CLI = OpenCode()
