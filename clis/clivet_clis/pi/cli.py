"""Pi."""

from clivet_runtime.clis.cli import Cli, HomeFolder, Identity, SandboxFiles
lazy from clivet_clis.pi import host, log, log_files
lazy from clivet_clis.pi.driver import PiDriver
lazy from clivet_clis.pi.lab.parts import LAB
lazy from clivet_runtime.clis.driver import Driver
lazy from clivet_runtime.clis.host import Host
lazy from clivet_runtime.clis.logs import Logs


class Pi(Cli):
    name = "pi"
    title = "Pi"
    home = HomeFolder("PI_CODING_AGENT_DIR", ".pi/agent")
    optional = True
    identity = Identity("PI_SESSION_ID", ("PI_SESSION_FILE",))
    sandbox = SandboxFiles(
        settings="settings.json",
        sign_ins=("auth.json", "mcp-auth.json"),
        refresh_token=("refresh", "refresh_token"),
        fresh=("sessions",),
    )

    @property
    def sessions(self) -> Logs:
        return Logs(log_files, log)

    @property
    def driver(self) -> type[Driver]:
        return PiDriver

    @property
    def host(self) -> Host:
        return host

    @property
    def lab(self) -> object:
        return LAB


CLI = Pi()
