"""acpx and promptfoo, doing the floor's turn in a lab, on the same build and scripted model.

Written for acpx 0.28.0, which needs the adapters `claude-agent-acp` and `codex-acp` beside it.
"""

import argparse
import json
import os
from collections.abc import Callable
from pathlib import Path

from benchmarks.floor import PROMPT, call, turn_time
from benchmarks.measure import Table
from clivet import builds, clis
from clivet.builds import Build
from clivet.lab import Lab


def contest(
    description: str | None,
    rounds: int,
    once: Callable[[Table, int], None],
    each: Callable[[Table, Build, argparse.Namespace], None],
) -> bool:
    """Measure `once`, then `each` build that the command line names. True if a target is missed."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("specs", nargs="*", default=clis.defaults())
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument(
        "--rivals",
        type=lambda folder: Path(folder).resolve(),
        metavar="DIR",
        help="where npm installed them (see docs/benchmarks.md); else they are left out",
    )
    args, table = parser.parse_args(), Table()
    once(table, args.rounds)
    for spec in args.specs:
        each(table, builds.fetch(spec), args)
    return table.missed


def acpx(rivals: Path, build: Build) -> float:
    programs = rivals / "node_modules/.bin"
    agents = {
        "claude": programs / "claude-agent-acp",
        "codex": programs / "codex-acp",
        "grok": f"{build.executable} agent --no-leader stdio",
    }
    with Lab([build]) as lab:
        lab.env |= dict.fromkeys(("CLAUDE_CODE_EXECUTABLE", "CODEX_PATH"), str(build.executable))
        lab.env["INITIAL_AGENT_MODE"] = "agent-full-access"
        argv = [programs / "acpx", "--approve-all", "--agent", agents[build.cli], "exec", PROMPT]
        return turn_time(lab, lambda: call(lab, *argv))


def promptfoo_provider(build: Build, lab: Lab) -> dict[str, object] | None:
    shared = {"working_dir": str(lab.workspace)}
    providers = {
        "claude": {
            "id": "anthropic:claude-agent-sdk",
            "config": shared
            | {
                "path_to_claude_code_executable": str(build.executable),
                "permission_mode": "bypassPermissions",
                "allow_dangerously_skip_permissions": True,
                "allow_all_tools": True,
            },
        },
        "codex": {
            "id": "openai:codex-sdk",
            "config": shared
            | {
                "codex_path_override": str(build.executable),
                "skip_codex_version_check": True,
                "sandbox_mode": "danger-full-access",
                "approval_policy": "never",
                "inherit_process_env": True,
            },
        },
    }
    return providers.get(build.cli)


def promptfoo(rivals: Path, build: Build, cases: int) -> float:
    """NaN for a CLI that promptfoo has no provider for."""
    with Lab([build]) as lab:
        provider = promptfoo_provider(build, lab)
        if provider is None:
            return float("nan")
        tests = [
            {"vars": {"n": n}, "assert": [{"type": "regex", "value": "."}]} for n in range(cases)
        ]
        config = {"prompts": [PROMPT + " {{n}}"], "providers": [provider], "tests": tests}
        lab.write("promptfooconfig.json", json.dumps(config))
        os.symlink(rivals / "node_modules", lab.workspace / "node_modules")
        switches = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
        lab.env |= {f"PROMPTFOO_DISABLE_{name}": "1" for name in switches}
        argv = [
            rivals / "node_modules/.bin/promptfoo",
            "eval",
            "--no-cache",
            "--no-write",
            "-j",
            "2",
        ]
        return turn_time(lab, lambda: call(lab, *argv))
