"""What becomes of a running command when its CLI is ended by a signal."""

import os
import shlex
import signal

import psutil
import pytest

SIGNALS = {"topic": "lifecycle", "needs": ["linux", "setsid"]}
OWN_GROUP = "Each command has a process group of its own, and nothing ends it."


def survives(build, lab, raw, kill, sent):
    """Whether a command gets on with its work after `kill(pid, sent)` has ended the CLI."""
    # `raw` ends what a process leaves behind as soon as it exits. A shell around the CLI lives on.
    lab.executable(build.cli).unlink()
    wrapper = f'#!/bin/sh\nsetsid {shlex.quote(str(build.executable))} "$@"\nexec cat\n'
    lab.write(f"../bin/{build.cli}", wrapper)
    gate = lab.gate("work")
    cli = raw()
    cli.prompt(f"Please run `({gate.command} > late.txt); true`.")
    cli.wait(cli.tool_kind)
    gate.reach(cli.deadline.left())
    [process] = psutil.Process(cli.pid).children()
    below = process.children(recursive=True)
    kill(process.pid, signal.Signals[sent])
    process.wait(cli.deadline.left())
    gate.release(cli.deadline.left())
    psutil.wait_procs(below, cli.deadline.left())
    return bool(lab.path("late.txt").read_bytes())


@pytest.mark.claim(
    "codex-sigterm-stops-command",
    "SIGTERM to the app-server ends the command that it is running.",
    clis=["codex"],
    controls=[{"set": {"sent": "SIGKILL"}, "breaks": "stopped"}],
    known=[
        {
            "cli": "codex",
            "versions": "<=0.151.0",
            "fails": ["stopped"],
            "why": "Codex exits and leaves the command running.",
        }
    ],
    **SIGNALS,
)
def test_sigterm(build, lab, raw, check, sent="SIGTERM"):
    check("stopped", not survives(build, lab, raw, os.kill, sent), "the command went on")


@pytest.mark.claim(
    "group-sigterm-stops-command",
    "SIGTERM to the CLI's process group ends the command that it is running.",
    controls=[{"set": {"sent": "SIGKILL"}, "breaks": "stopped"}],
    known=[
        {"cli": "grok", "fails": ["stopped"], "why": OWN_GROUP},
        {"cli": "codex", "versions": "<=0.151.0", "fails": ["stopped"], "why": OWN_GROUP},
    ],
    **SIGNALS,
)
def test_group_sigterm(build, lab, raw, check, sent="SIGTERM"):
    check("stopped", not survives(build, lab, raw, os.killpg, sent), "the command went on")


@pytest.mark.claim(
    "group-sigkill-stops-command",
    "SIGKILL to the CLI's process group ends the command that it is running.",
    limits="With full access, and a command that its shell has forked.",
    known=[{"cli": ["claude", "codex", "grok"], "fails": ["stopped"], "why": OWN_GROUP}],
    **SIGNALS,
)
def test_group_sigkill(build, lab, raw, check):
    check("stopped", not survives(build, lab, raw, os.killpg, "SIGKILL"), "the command went on")
