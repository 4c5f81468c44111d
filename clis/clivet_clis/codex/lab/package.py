"""Codex on npm."""

from pathlib import Path

from clivet.clis.base import Package


class CodexPackage(Package):
    name = "@openai/codex"
    pin = "0.177.4"
    oldest_for_scenarios = oldest_for_probes = "0.135.0"

    def platform_spec(self, version: str, target: str) -> str:
        return f"{self.name}@{version}-{target}"

    def prepare(self, unpacked: Path, suffix: str) -> Path:
        # The folders in between are named for the target, and have changed with the version.
        name = f"codex{suffix}"
        return next(unpacked.glob(f"vendor/*/*/{name}"), unpacked / name)
