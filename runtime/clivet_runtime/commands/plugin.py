"""The Codex plugin reminds Codex of news after each tool call. Codex itself installs it:

  codex plugin marketplace add "$(dispatch plugin path)"
  codex plugin add dispatch@clivet

After `codex plugin remove dispatch@clivet`, `cleanup` removes the trust records and the empty
cache that Codex leaves. It does nothing while the plugin is installed.
"""

import argparse
import os

from clivet_runtime import clis
from clivet_runtime.commands import common
from clivet_runtime.identity import refuse_in_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["path", "cleanup"])


def run(args: argparse.Namespace) -> int:
    plugin = next(cli.plugin for cli in clis.every() if cli.plugin)
    if args.action == "path":
        common.show(args, {"path": str(plugin.MARKETPLACE)}, str(plugin.MARKETPLACE))
        return 0
    refuse_in_task("plugin cleanup", os.environ, args.caller)
    removed = plugin.cleanup(os.environ)
    if removed is None:
        text = f"Nothing done: run `codex plugin remove {plugin.NAME}` first."
    else:
        text = "\n".join(f"removed {each}" for each in removed) or "Nothing was left to remove."
    common.show(args, {"installed": removed is None, "removed": removed or []}, text)
    return 0
