"""What a user's program keeps of the machine that it runs on: toolchains, but no keys."""

import contextlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from clivet import clis

_SECRET = re.compile(r"KEY(?!BOARD|MAP)|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|COOKIE|(^|_)PAT$")
# These lead to the real home or to its sessions, or mean something to a lab.
_LEADS_OUT = ("XDG_", "DISPATCH_", "CLIVET_ENDPOINT", "DBUS_", "AWS_", "GOOGLE_", "ZDOTDIR")

_TOOLCHAINS = (
    ".asdf .bun .bundle .cargo .conda .condarc .deno .dotnet .fnm .gem .gradle .m2 .nodenv .npm"
    " .npmrc .nuget .nvm .pip .pyenv .rbenv .rustup .sdkman .tool-versions .volta .yarn .yarnrc"
    " .yarnrc.yml go Library/pnpm"
)
_OF_TOOLS = (
    "Cypress deno fnm go go-build mise ms-playwright node node-gyp pip pipx pnpm pre-commit"
    " puppeteer pypoetry uv virtualenv virtualenvs yarn Yarn"
)
_SHARED_FOLDERS = {
    ".cache": "XDG_CACHE_HOME",
    ".config": "XDG_CONFIG_HOME",
    ".local/share": "XDG_DATA_HOME",
    ".local/state": "XDG_STATE_HOME",
    "Library/Caches": "",
    "Library/Application Support": "",
}


def variables(env: Mapping[str, str], passed: Collection[str] = ()) -> dict[str, str]:
    """All but those that a CLI reads or that look like a secret, unless they are named."""
    theirs = [prefix for each in clis.integrations().values() for prefix in each.variables]
    left_out = (*_LEADS_OUT, *theirs)
    return {
        name: value
        for name, value in env.items()
        if name in passed or not (name.upper().startswith(left_out) or _SECRET.search(name.upper()))
    }


def link_toolchains(home: Path) -> None:
    """Links, unlike variables, also reach a server that its CLI starts with a bare environment."""
    real = Path.home()
    links = {name: real / name for name in _TOOLCHAINS.split()}
    for folder, variable in _SHARED_FOLDERS.items():
        base = Path(os.environ.get(variable) or real / folder)
        links |= {f"{folder}/{tool}": base / tool for tool in _OF_TOOLS.split()}
    for name, target in links.items():
        # Windows may refuse links, and a folder may ignore letter case.
        with contextlib.suppress(OSError):
            if target.exists():
                (home / name).parent.mkdir(parents=True, exist_ok=True)
                (home / name).symlink_to(target, target_is_directory=target.is_dir())
