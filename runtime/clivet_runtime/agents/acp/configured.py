"""An agent of which nothing is known but the command that `config.toml` gives for it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from clivet_runtime.agents import read_only
from clivet_runtime.agents.acp.driver import AcpDriver
from clivet_runtime.agents.flags import Flags
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.cli import Cli
from clivet_runtime.clis.driver import Launch, Tier
from clivet_runtime.clis.events import LogError
from clivet_runtime.clis.logs import Logs
from clivet_runtime.errors import UsageError

_LIMITS: Mapping[Tier, str] = {
    "read": "The system keeps it from writing, and all that it asks permission for is refused.",
    "work": "The agent's own rules say what needs approval.",
    "full": "All that it asks permission for is allowed.",
}


class Configured(Cli):
    has_logs = False

    def __init__(self, name: str, arguments: Sequence[str]) -> None:
        self.name = self.title = name
        self._driver = _driver(name, arguments)

    @property
    def sessions(self) -> Logs:
        raise LogError(f"dispatch does not know where {self.name} keeps its sessions")

    @property
    def driver(self) -> type[AcpDriver]:
        return self._driver


def _driver(agent: str, arguments: Sequence[str]) -> type[AcpDriver]:
    class ConfiguredDriver(AcpDriver):
        name = agent
        limits = _LIMITS
        project_files = ()
        flags = Flags({}, {})
        resume_arguments = ()

        @classmethod
        def check(cls, launch: Launch, attachments: Sequence[Attachment] = ()) -> None:
            if launch.flags:
                raise UsageError(f"put {agent}'s flags in its `command` in config.toml")
            if launch.tier == "read":
                read_only.require(agent, "read")
            super().check(launch, attachments)

        @staticmethod
        def is_trusted(cwd: Path, env: Mapping[str, str]) -> bool:
            return True  # That is for the agent to judge.

        def command(self) -> list[str]:
            return [self.launch.executable, *arguments]

        def needs_mounts(self) -> bool:
            return self.launch.tier == "read"

        def own_paths(self) -> list[Path]:
            return []

    return ConfiguredDriver
