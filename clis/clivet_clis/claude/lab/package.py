"""Claude Code on npm."""

from pathlib import Path

from clivet.clis.base import Package


class ClaudePackage(Package):
    name = "@anthropic-ai/claude-code"
    pin = "2.1.358"
    oldest_for_scenarios = "2.1.210"
    oldest_for_probes = "2.1.150"
    has_musl_build = True

    def prepare(self, unpacked: Path, suffix: str) -> Path:
        return unpacked / f"claude{suffix}"
