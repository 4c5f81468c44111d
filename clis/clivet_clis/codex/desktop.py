"""Where the desktop app keeps its own copy of the CLI."""

from collections.abc import Mapping
from pathlib import Path

from clivet_runtime.paths import user_home

_APPS = ("ChatGPT.app", "Codex.app")
_IN_APP = ("", "codex-cli/bin", "codex-cli/CodexCLI.app/Contents/MacOS")


def folders(env: Mapping[str, str]) -> list[Path]:
    home = Path(user_home(env))
    # On Windows the packaged copy cannot be run, so the app unpacks one for each of its versions.
    unpacked = Path(env.get("LOCALAPPDATA") or home / "AppData/Local", "OpenAI/Codex/bin")
    bundles = [
        Path(root, "Applications", app, "Contents/Resources", inner)
        for root in (home, "/")
        for app in _APPS
        for inner in _IN_APP
    ]
    return [*bundles, unpacked, *unpacked.glob("*/")]
