"""Claude Code."""

from clivet_runtime.clis.cli import Cli, HomeFolder, Identity, SandboxFiles
lazy from clivet_clis.claude import host, log, log_files
lazy from clivet_clis.claude.driver import ClaudeDriver
lazy from clivet_clis.claude.lab.parts import LAB
lazy from clivet_runtime.clis.driver import Driver
lazy from clivet_runtime.clis.host import Host
lazy from clivet_runtime.clis.logs import Logs


class Claude(Cli):
    name = "claude"
    title = "Claude Code"
    home = HomeFolder("CLAUDE_CONFIG_DIR", ".claude")
    identity = Identity(
        "CLAUDE_CODE_SESSION_ID",
        (
            "AI_AGENT",
            "CLAUDECODE",
            "CLAUDE_CODE_CHILD_SESSION",  # A child that inherits it may save no conversation.
            "CLAUDE_CODE_ENTRYPOINT",
            "CLAUDE_CODE_MESSAGING_SOCKET",
            "CLAUDE_CODE_MESSAGING_TOKEN",
            "CLAUDE_EFFORT",
            "CLAUDE_PID",
        ),
    )
    sandbox = SandboxFiles(
        settings="settings.json",
        sign_ins=(".credentials.json",),
        refresh_token="refreshToken",
        fresh=("projects", "sessions", "history.jsonl"),
        beside=(".claude.json", ".cache/claude", ".cache/claude-cli-nodejs", ".local/state/claude"),
    )

    @property
    def sessions(self) -> Logs:
        return Logs(log_files, log)

    @property
    def driver(self) -> type[Driver]:
        return ClaudeDriver

    @property
    def host(self) -> Host:
        return host

    @property
    def lab(self) -> object:
        return LAB


CLI = Claude()
