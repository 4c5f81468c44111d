"""Serve MCP on standard input and output. Codex starts this; it is not for people."""

import os
import sys
lazy import argparse

from clivet_runtime.commands import common
from clivet_runtime.hosts import mcp
lazy from clivet_runtime import clis
lazy from clivet_runtime.hosts.conversation import conversation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--codex-hooks", action="store_true", help="serve the plugin's hook, not a task's tools"
    )


def run(args: argparse.Namespace) -> int:
    _join_parents_group()
    if args.codex_hooks:
        plugin = clis.get("codex").plugin
        assert plugin
        tools = [plugin.hook_tool(os.environ)]
    else:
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
