"""Grok."""

from clivet_runtime.clis.cli import Cli, HomeFolder, Identity, SandboxFiles
lazy from clivet_clis.grok import host, log, log_files
lazy from clivet_clis.grok.driver import GrokDriver
lazy from clivet_clis.grok.lab.parts import LAB
lazy from clivet_runtime.clis.driver import Driver
lazy from clivet_runtime.clis.host import Host
lazy from clivet_runtime.clis.logs import Logs


class Grok(Cli):
    name = "grok"
    title = "Grok"
    home = HomeFolder("GROK_HOME", ".grok")
    identity = Identity("GROK_SESSION_ID", ("GROK_AGENT",))
    sandbox = SandboxFiles(
        settings="config.toml",
        sign_ins=("auth.json", "mcp_credentials.json"),
        refresh_token="refresh_token",
        fresh=("sessions", "*.db*", "active_sessions.json"),
    )

    @property
    def sessions(self) -> Logs:
        return Logs(log_files, log)

    @property
    def driver(self) -> type[Driver]:
        return GrokDriver

    @property
    def host(self) -> Host:
        return host

    @property
    def lab(self) -> object:
        return LAB


CLI = Grok()
