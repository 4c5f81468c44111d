"""`clivet mcp`: shows what each CLI gives its model of an MCP server's tools."""

import argparse
import contextlib
import dataclasses
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from clivet import builds, clis
from clivet.commands._evidence import write_out
from clivet.commands.exec import add_limits, passed_variables
from clivet.errors import ClivetError, UsageError
from clivet.integration.agent_lab import AgentLab, open_lab
from clivet.integration.mcp import client, offers, tap
from clivet.integration.mcp.comparison import Fate, compare
from clivet.interrupts import as_interrupt
from clivet.options import OPTIONS
from clivet_reports.text import printable, well_formed
from clivet_runtime.system import paths

_START_SECS = 60
_COPY = "server.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] -- COMMAND [ARG...]\n       %(prog)s [options] -- URL"
    parser.epilog = "No tool is called. The exit code is 1 if a tool does not reach some model."
    parser.add_argument("--cli", **OPTIONS["cli"])
    parser.add_argument(
        "--name", default="server", help="the name under which to install it (default: server)"
    )
    parser.add_argument(
        "--header", action="append", default=[], metavar="'NAME: VALUE'", help="for a URL"
    )
    add_limits(parser, _START_SECS, "wait this long for the server's tools")
    parser.add_argument("--json", action="store_true", help="print one JSON object to a build")


def run(args: argparse.Namespace) -> int:
    if not args.command:
        raise UsageError("give the server's command or URL after --")
    if not re.fullmatch(r"[A-Za-z0-9]+([_-][A-Za-z0-9]+)*", args.name):
        raise UsageError("--name takes letters and digits, with single - or _ between them")
    if any(":" not in header for header in args.header):
        raise UsageError("--header takes NAME: VALUE")
    texts = args.cli or clis.chosen(Path.cwd())
    specs = dict.fromkeys(spec for text in texts for spec in builds.resolve(text))
    whole = True
    with as_interrupt():
        for spec in specs:
            build = builds.fetch(spec)
            with open_lab([build], passed=passed_variables(args)) as lab:
                fates, error = _examine(lab, args)
            whole &= not error and all(fate.name for fate in fates)
            lines = (_as_json if args.json else _as_text)(build, fates, error)
            write_out(well_formed("".join(f"{line}\n" for line in lines)))
    return int(not whole)


def _examine(lab: AgentLab, args: argparse.Namespace) -> tuple[list[Fate], str]:
    """A fault of the server's is raised. One of this CLI's is returned, so that the rest go on."""
    tools = _install(lab, args)
    if not tools:
        raise ClivetError("the server has no tools")
    copy = lab.root / _COPY

    def names() -> list[str]:
        return [tool["name"] for tool in _tapped(copy) or tools]

    def connected() -> bool:
        """Of a server behind a URL, nothing is known."""
        return _is_url(args.command[0]) or bool(_tapped(copy))

    try:
        offered = offers.offered(lab, args.name, names, connected, args.timeout or _START_SECS)
    except (ClivetError, subprocess.TimeoutExpired) as error:
        return [], lab.scrub(str(error))
    return compare(_tapped(copy) or tools, offered), ""


def _tapped(copy: Path) -> list[client.Json]:
    """The tools that the server gave this CLI, which may depend on what the CLI can do."""
    tools: dict[str, client.Json] = {}
    for line in copy.read_bytes().splitlines() if copy.exists() else ():
        with contextlib.suppress(ValueError, LookupError, TypeError):
            tools |= {tool["name"]: tool for tool in json.loads(line)["result"]["tools"]}
    return list(tools.values())


def _is_url(word: str) -> bool:
    return word.startswith(("http://", "https://"))


def _install(lab: AgentLab, args: argparse.Namespace) -> list[client.Json]:
    """Returns the tools as the server itself lists them."""
    first, timeout = args.command[0], args.timeout or None
    if _is_url(first):
        pairs = (header.split(":", 1) for header in args.header)
        headers = {name.strip(): value.strip() for name, value in pairs}
        lab.add_mcp(args.name, first, headers=headers)
        return client.over_http(first, headers, timeout)
    if not paths.find_program(first, lab.env):
        raise UsageError(f"there is no command {first}")
    argv = [*paths.command(first, lab.env), *args.command[1:]]
    start = lab.root / "server.json"
    start.write_text(json.dumps({"args": argv, "cwd": os.getcwd(), "env": lab.env}), "utf-8")
    lab.add_mcp(args.name, [sys.executable, "-IS", tap.__file__, start, lab.root / _COPY])
    return client.over_stdio(argv, lab.env, timeout)


def _as_json(build: builds.Build, fates: Sequence[Fate], error: str) -> Iterator[str]:
    tools = [dataclasses.asdict(fate) for fate in fates]
    yield json.dumps({"cli": build.cli, "version": build.version, "error": error, "tools": tools})


def _as_text(build: builds.Build, fates: Sequence[Fate], error: str) -> Iterator[str]:
    if error:
        yield printable(f"{build}: error: {error}")
        return
    listed = [fate for fate in fates if fate.tool is not None]
    reached = [fate for fate in listed if fate.name]
    form = ", as TypeScript types" if any(fate.as_type for fate in reached) else ""
    yield f"{build}: {len(reached)} of {len(listed)} tools reach the model{form}"
    # A change that a CLI makes to every tool is told once.
    common = set.intersection(*(set(f.changes) for f in reached)) if len(reached) > 1 else set()
    for change in reached[0].changes if common else ():
        if change in common:
            yield "  " + printable(f"in each: {change.kind} {change.place}: {change.detail}")
    for fate in fates:
        if fate.tool is None:
            yield "  " + printable(f"{fate.name}: the server lists it only for this CLI")
            continue
        yield "  " + printable(f"{fate.tool} -> {fate.name or 'does not reach the model'}")
        for change in fate.changes:
            if change not in common:
                yield "      " + printable(f"{change.kind} {change.place}: {change.detail}")
