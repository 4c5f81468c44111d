"""Grok on npm."""

from pathlib import Path

lazy import brotli

from clivet.clis.base import Package


class GrokPackage(Package):
    name = "@xai-official/grok"
    pin = "1.0.41"

    def prepare(self, unpacked: Path, suffix: str) -> Path:
        executable = unpacked / "bin" / f"grok{suffix}"
        packed = executable.with_name(f"{executable.name}.br")
        executable.write_bytes(brotli.decompress(packed.read_bytes()))
        executable.chmod(0o755)
        packed.unlink()
        return executable
