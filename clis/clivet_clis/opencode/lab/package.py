"""OpenCode on npm."""

from pathlib import Path

from clivet.clis.base import Package


class OpenCodePackage(Package):
    name = "opencode-ai"
    pin = "1.19.6"
    has_musl_build = True

    def platform_spec(self, version: str, target: str) -> str:
        return f"opencode-{target.replace('win32', 'windows')}@{version}"

    def prepare(self, unpacked: Path, suffix: str) -> Path:
        executable = unpacked / "bin" / f"opencode{suffix}"
        executable.chmod(0o755)
        return executable
