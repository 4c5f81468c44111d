"""Codex."""

lazy from collections.abc import Callable, Mapping, Sequence
lazy from pathlib import Path

from clivet_clis.codex.host_hook import SESSION_VARIABLE
from clivet_runtime.clis.cli import Cli, HomeFolder, Identity, SandboxFiles
lazy from clivet_clis.codex import (
    desktop,
    host,
    host_notifier,
    host_plugin,
    log,
    log_files,
    log_plans,
)
lazy from clivet_clis.codex.driver import CodexDriver
lazy from clivet_clis.codex.lab.parts import LAB
lazy from clivet_runtime.clis.driver import Driver
lazy from clivet_runtime.clis.host import Host, Mailbox, Notifier, Plugin
lazy from clivet_runtime.clis.logs import Logs, Plans


class Codex(Cli):
    name = "codex"
    title = "Codex"
    home = HomeFolder("CODEX_HOME", ".codex")
    identity = Identity(
        SESSION_VARIABLE,
        (
            "CODEX_SANDBOX",
            "CODEX_SANDBOX_NETWORK_DISABLED",
            "CODEX_SESSION_ID",
            "CODEX_TOOL_CALL_ID",
            "CODEX_VERSION",
        ),
    )
    sandbox = SandboxFiles(
        settings="config.toml",
        sign_ins=("auth.json", ".credentials.json"),
        refresh_token="refresh_token",
        fresh=(
            "sessions",
            "archived_sessions",
            "session_index.jsonl",
            "history.jsonl",
            "*.sqlite*",
        ),
    )

    @property
    def sessions(self) -> Logs:
        return Logs(log_files, log)

    @property
    def driver(self) -> type[Driver]:
        return CodexDriver

    @property
    def host(self) -> Host:
        return host

    @property
    def plans(self) -> Plans:
        return log_plans

    def bundle_folders(self, env: Mapping[str, str]) -> Sequence[Path]:
        return desktop.folders(env)

    def notifier(
        self, session: str, mailbox: Mailbox, executable: Callable[[str, Mapping[str, str]], str]
    ) -> Notifier:
        return host_notifier.notifier(session, mailbox, executable)

    @property
    def plugin(self) -> Plugin:
        return host_plugin

    @property
    def lab(self) -> object:
        return LAB


CLI = Codex()
