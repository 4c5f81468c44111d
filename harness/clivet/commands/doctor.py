"""Check this machine, and say how to get whatever is missing."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from typing import Literal, NamedTuple

from clivet import builds, clis

_SPACE_PER_BUILD = 600e6
_NODE = 26


class Finding(NamedTuple):
    state: Literal["ok", "note", "missing"]
    subject: str
    detail: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    findings = [*_builds(), *_programs(), *_keys()]
    width = max(len(finding.subject) for finding in findings)
    for state, subject, detail in findings:
        print(f"{state:<8}{subject:<{width}}  {detail}")
    return int(any(finding.state == "missing" for finding in findings))


def _builds() -> Iterator[Finding]:
    absent = 0
    for spec in map(builds.parse, clis.defaults()):
        if builds.is_cached(spec):
            yield Finding("ok", str(spec), "in the cache")
        else:
            absent += 1
            yield Finding("note", str(spec), f"fetched on first use, or by `clivet install {spec}`")
    yield _program("npm", "fetching builds", f"install Node.js {_NODE}", required=absent > 0)
    yield _node(required=absent > 0)

    cache = builds.cache_directory()
    existing = next(folder for folder in (cache, *cache.parents) if folder.exists())
    free = shutil.disk_usage(existing).free
    if not os.access(existing, os.W_OK):
        yield Finding("missing", "cache", f"{existing} is not writable; set CLIVET_CACHE")
    elif free < absent * _SPACE_PER_BUILD:
        detail = f"{cache} has only {free / 1e9:.1f} GB free; make room, or set CLIVET_CACHE"
        yield Finding("missing", "cache", detail)
    else:
        yield Finding("ok", "cache", f"{cache}, {free / 1e9:.0f} GB free")


def _node(required: bool) -> Finding:
    fix = f"install Node.js {_NODE} or later"
    found = _program("node", "npm", fix, required)
    if found.state != "ok":
        return found
    said = subprocess.run([found.detail, "--version"], capture_output=True, encoding="utf-8")
    version = said.stdout.strip()
    major = version.removeprefix("v").partition(".")[0]
    if major.isdecimal() and int(major) >= _NODE:
        return Finding("ok", "node", f"{found.detail}, {version}")
    return Finding("missing", "node", f"{found.detail} is {version or 'broken'}; {fix}")


def _programs() -> Iterator[Finding]:
    yield _program("git", "the labs' workspaces", "install git", required=True)
    yield _program("bash", "the CLIs' shell tools", "install bash (Git for Windows has it)", True)
    if sys.platform != "linux":
        yield Finding("note", "sandbox", "needs Linux; live runs here need --unconfined")
        return
    yield _program("socat", "Claude Code's own sandbox", "install the package socat")
    found = _program("bwrap", "sandboxes and live runs", "install the package bubblewrap")
    if found.state == "ok":
        trial = ["bwrap", "--unshare-user", "--ro-bind", "/", "/", "true"]
        done = subprocess.run(trial, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            fix = "allow user namespaces (Ubuntu: kernel.apparmor_restrict_unprivileged_userns=0)"
            found = Finding("missing", "bwrap", f"{done.stderr.strip()}; {fix}")
    yield found


def _keys() -> Iterator[Finding]:
    for cli in clis.defaults():
        variable = clis.dialect(cli).key_variable
        if os.environ.get(variable, "").strip():
            yield Finding("ok", variable, "set; used only with --live")
        else:
            yield Finding("note", variable, f"not set; only `--live` on {cli} needs it")


def _program(name: str, purpose: str, fix: str, required: bool = False) -> Finding:
    if path := shutil.which(name):
        return Finding("ok", name, path)
    return Finding("missing" if required else "note", name, f"needed for {purpose}; {fix}")
