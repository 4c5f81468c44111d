"""The Codex plugin reminds Codex of news after each tool call. Codex itself installs it:

  codex plugin marketplace add "$(dispatch plugin path)"
  codex plugin add dispatch@clivet

After `codex plugin remove dispatch@clivet`, `cleanup` removes the trust records and the empty
cache that Codex leaves. It does nothing while the plugin is installed.
"""

import argparse
import os

from clivet_runtime.agents.codex import host_plugin
from clivet_runtime.cli import common
from clivet_runtime.hosts.host import refuse_in_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["path", "cleanup"])


def run(args: argparse.Namespace) -> int:
    if args.action == "path":
        common.show(args, {"path": str(host_plugin.MARKETPLACE)}, str(host_plugin.MARKETPLACE))
        return 0
    refuse_in_task("plugin cleanup", os.environ, args.caller)
    removed = host_plugin.cleanup(os.environ)
    if removed is None:
        text = f"Nothing done: run `codex plugin remove {host_plugin.NAME}` first."
    else:
        text = "\n".join(f"removed {each}" for each in removed) or "Nothing was left to remove."
    common.show(args, {"installed": removed is None, "removed": removed or []}, text)
    return 0
