"""A lab's environment, built from an allow-list."""

import os
import site
import sysconfig
from pathlib import Path

from clivet_runtime.system import paths

# What programs need to start at all. None holds a key or leads to the user's settings.
_INHERITED = ("COMSPEC", "OS", "PATHEXT", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR")


def base_environment(home: Path) -> dict[str, str]:
    scripts = [sysconfig.get_path("scripts")]
    env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    if site.ENABLE_USER_SITE:  # After `pip install --user`, dispatch lives in the real home.
        scripts.append(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
        env["PYTHONUSERBASE"] = site.getuserbase()
    if os.name == "nt":
        env |= {
            "USERPROFILE": str(home),
            "APPDATA": str(home / "AppData" / "Roaming"),
            "LOCALAPPDATA": str(home / "AppData" / "Local"),
        }
        scripts += _git_bash()
    else:
        env["SHELL"] = "/bin/bash"
    return env | {
        "HOME": str(home),
        "PATH": os.pathsep.join([*scripts, *os.get_exec_path()]),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "USER": "lab",
    }


def _git_bash() -> list[str]:
    """Scenarios are written for bash. It goes before System32, whose bash.exe starts WSL."""
    git = paths.find_program("git", os.environ)
    roots = list(Path(git).parents)[:3] if git else []
    found = next((root for root in roots if (root / "usr/bin/bash.exe").exists()), None)
    return [str(found / "bin"), str(found / "usr/bin")] if found else []


def lab_environment(root: Path, proxy: str) -> dict[str, str]:
    env = base_environment(root / "home")
    env["PATH"] = f"{root / 'bin'}{os.pathsep}{env['PATH']}"
    env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"), str(root / "tmp"))
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "lab", f"GIT_{role}_EMAIL": "lab@lab.invalid"}
    proxies = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), proxy)
    proxies["NO_PROXY"] = "127.0.0.1,localhost,::1"
    env |= proxies
    if os.name != "nt":  # Windows folds the case itself.
        env |= {name.lower(): value for name, value in proxies.items()}
    return env | {
        "DISPATCH_HOME": str(root / "dispatch"),
        "GIT_CEILING_DIRECTORIES": str(root),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
