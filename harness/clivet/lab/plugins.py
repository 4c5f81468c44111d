"""Installs a plugin in a lab with the commands that its users would type."""

import json
import re
import shutil
from pathlib import Path

from clivet import clis
from clivet.errors import CliError, NotRun, UsageError
from clivet.lab.lab import Lab

_NAME = re.compile(r"\w[\w.-]*")


def install(lab: Lab, cli: str, folder: Path) -> None:
    """The plugin is copied into a marketplace of its own, so that no CLI writes to the original."""
    integration = clis.integration(cli)
    if not integration.manifests:
        raise NotRun(f"does not apply: {cli} installs no plugin from a folder with a manifest")
    name = _name(folder, integration.manifests, cli)
    market = lab.home / "marketplaces" / f"lab-{name}"
    ignored = shutil.ignore_patterns(".git", ".clivet", ".venv")
    shutil.copytree(folder, market / name, symlinks=True, ignore=ignored, dirs_exist_ok=True)
    for path, listing in integration.marketplace(market.name, name).items():
        lab.write(f"~/marketplaces/{market.name}/{path}", json.dumps(listing))
    if "plugins" in lab.switched_off(cli):
        lab.restore("plugins")
    for words in integration.plugin_commands(market, name):
        ended = lab.run(lab.executable(cli), *words)
        if ended.returncode:
            said = (ended.stderr + ended.stdout).strip()[-1000:]
            raise CliError(f"{cli} did not install the plugin {name}: {said}")


def _name(folder: Path, manifests: tuple[str, ...], cli: str) -> str:
    manifest = next((folder / name for name in manifests if (folder / name).is_file()), None)
    if manifest is None:
        raise UsageError(f"{folder} is no plugin for {cli}: it has no {' or '.join(manifests)}")
    try:
        document = json.loads(manifest.read_bytes())
    except ValueError as error:
        raise UsageError(f"{manifest} is not valid JSON: {error}") from None
    match document:
        case {"name": str(name)} if _NAME.fullmatch(name):
            return name
    raise UsageError(f'{manifest} needs a "name" of letters, digits and hyphens')
