"""Check that every pinned dependency has a wheel for Windows and for macOS.

`wheels.py PLATFORM PYTHON FOLDER` installs one platform's wheels into FOLDER instead.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from packaging.requirements import Requirement

PLATFORMS = {"win_amd64": "win32", "macosx_14_0_arm64": "darwin", "macosx_14_0_x86_64": "darwin"}


def pins(system: str) -> list[str]:
    """pip evaluates markers for the machine it runs on, whatever --platform says."""
    lines = (Path(__file__).parents[1] / "requirements-dev.txt").read_text("utf-8").splitlines()
    return [
        f"{pin.name}{pin.specifier}"
        for pin in (Requirement(line) for line in lines if line and not line.startswith("#"))
        if pin.marker is None or pin.marker.evaluate({"sys_platform": system})
    ]


def pip(platform: str, python: str, *command: str) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"]
    target = ["--platform", platform, "--python-version", python]
    argv = [sys.executable, "-m", "pip", *command, *options, *target, *pins(PLATFORMS[platform])]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        sys.exit(f"{platform}: {done.stderr}")


if len(sys.argv) == 4:
    pip(*sys.argv[1:3], "install", "--no-compile", "--target", sys.argv[3])
else:
    with tempfile.TemporaryDirectory() as folder:
        for platform, system in PLATFORMS.items():
            pip(platform, sysconfig.get_python_version(), "download", "--dest", folder)
            print(f"{platform}: all {len(pins(system))} pinned packages have a wheel")
