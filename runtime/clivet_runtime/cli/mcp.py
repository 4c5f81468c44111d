"""Serve MCP on standard input and output. Codex starts this; it is not for people."""

from __future__ import annotations

import os
import sys

from clivet_runtime.cli import common
from clivet_runtime.hosts import mcp

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--codex-hooks", action="store_true", help="serve the plugin's hook, not a task's tools"
    )


def run(args: argparse.Namespace) -> int:
    _join_parents_group()
    if args.codex_hooks:
        from clivet_runtime.agents.codex.host_hook import Hook

        tools = [Hook(os.environ).tool]
    else:
        from clivet_runtime.hosts.conversation import conversation

        tools = conversation(common.client(args, start=False))
    mcp.serve(tools, sys.stdin.buffer, sys.stdout.buffer)
    return 0


def _join_parents_group() -> None:
    """Spare Codex 2 s at its exit (codex-mcp-slows-exit). The end of our input still ends us."""
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        try:
            os.setpgid(0, os.getpgid(os.getppid()))
        except OSError:
            return  # The parent is in another session.
