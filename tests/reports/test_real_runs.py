"""The commands that need real runs behind them."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from clivet import builds

IN_A_NAMESPACE = ["unshare", "--map-root-user", "--net", "sh", "-c"]

pytestmark = pytest.mark.real_cli


def run(*arguments):
    command = [sys.executable, "-m", "clivet", "run", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def can_isolate():
    command = [*IN_A_NAMESPACE, "ip link set lo up"]
    return shutil.which("unshare") and not subprocess.run(command, capture_output=True).returncode


def test_bisect_finds_a_real_change_and_lists_what_would_not_install(clivet, monkeypatch):
    monkeypatch.setattr(builds, "published", lambda _: ("1.0.5", "1.0.6", "1.0.41"))
    probe = "probes/grok/test_versions_sessions.py::test_long_prompt_whole"
    code, output, _ = clivet("bisect", probe, "--cli", "grok", "--good", "1.0.41", "--bad", "1.0.5")
    assert code == 0, output
    assert "skipped 1.0.6: " in output
    assert output.endswith("\nfirst changed: grok 1.0.5 (last as before: 1.0.41)\n")
    assert "grok-long-prompt-whole: fails -> holds" in clivet("diff", "grok")[1]


@pytest.mark.parametrize(
    ("path", "good", "cause"),
    [
        ("nowhere.yaml", "1.0.5", "there is no file or folder nowhere.yaml"),
        ("scenarios", "1.0.6", "try 1.0.5 or 1.0.41"),
        ("scenarios", "1.0.41", "the same version"),
    ],
)
def test_bisect_refuses_bad_usage(clivet, monkeypatch, path, good, cause):
    monkeypatch.setattr(builds, "published", lambda _: ("1.0.5", "1.0.41"))
    code, _, errors = clivet("bisect", path, "--cli", "grok", "--good", good, "--bad", "1.0.41")
    assert code == 2 and cause in errors


def worker(cache, fetched):
    """An xdist worker that shares neither a network nor a cache with anyone."""
    for build in fetched:
        folder = next(p for p in build.executable.parents if p.parent.name == "builds")
        ignore = shutil.ignore_patterns("[0-9]*[0-9]")  # The marks of its present users.
        shutil.copytree(
            folder, cache / "builds" / folder.name, copy_function=os.link, ignore=ignore
        )
    inner = f'ip link set lo up && exec {shlex.quote(sys.executable)} "$@"'
    python = cache / "python"
    python.write_text(f'#!/bin/sh\nexec {shlex.join([*IN_A_NAMESPACE, inner])} sh "$@"\n', "utf-8")
    python.chmod(0o755)
    return f"--tx=popen//python={python}//env:CLIVET_CACHE={cache}"


def test_two_isolated_workers_give_the_same_report_as_one_machine(clivet, pinned):
    if not can_isolate():
        pytest.skip("this machine cannot make a network namespace")
    clivet("init")
    cells = ["scenarios", "--cli", "claude", "--cli", "grok"]
    run(*cells, "--evidence", "alone", "--", "-n0")
    with tempfile.TemporaryDirectory(dir=builds.cache_directory()) as folder:
        caches = [Path(folder, name) for name in "ab"]
        workers = [worker(cache, map(pinned, ["claude", "grok"])) for cache in caches]
        run(*cells, "--evidence", "spread", "--", "--dist=load", *workers)
        assert all((cache / "labs").exists() for cache in caches), "both took part"

    def report(evidence):
        lines = clivet("report", "--evidence", evidence, "--format", "json")[1].splitlines()
        return [line for line in lines if '"20' not in line]  # Midnight may lie between the runs.

    assert report("spread") == report("alone")
    assert clivet("report", "--evidence", "spread")[1].count("✓ **holds** on") == 2
