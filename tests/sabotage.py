"""Breaks a temporary copy of the runtime, one way at a time, to show that the catalogue notices.

Run it as `python -m tests.sabotage [NAME...]`. It exits 0 only if each cell holds on the unbroken
copy and `fails` under its break. An `error` does not count, since any crash gives one.
"""

import argparse
import sys
import tempfile
from contextlib import contextmanager
from importlib.util import cache_from_source
from pathlib import Path
from typing import NamedTuple

from tests.scenario.project import Project, install


class Patch(NamedTuple):
    file: str
    old: str
    new: str

    def applied_to(self, source):
        if (count := source.count(self.old)) != 1:
            raise LookupError(f"{self.file} has {self.old!r} {count} times; mend the patch")
        return source.replace(self.old, self.new)


class Break(NamedTuple):
    patches: list[Patch]
    cells: list[tuple[str, str]]
    """The CLI and the scenario of each cell that must notice."""

    @contextmanager
    def made_in(self, site):
        sources = {patch: (site / patch.file).read_text("utf-8") for patch in self.patches}
        try:
            for patch, source in sources.items():
                rewrite(site / patch.file, patch.applied_to(source))
            yield
        finally:
            for patch, source in sources.items():
                rewrite(site / patch.file, source)


def before(file, line, *added):
    """A patch that puts lines in front of one, at its indentation."""
    indent = line[: -len(line.lstrip())]
    return Patch(file, f"\n{line}", "".join(f"\n{indent}{each}" for each in added) + f"\n{line}")


BREAKS = {
    "drop-steers": Break(
        [
            before(
                "clivet_runtime/daemon/directing.py",
                "        target, number = self._core.tasks.send(",
                'if was == "running":',
                '    return {"id": target.id, "joined": True, "tier": target.tier, "delivery": ""}',
            )
        ],
        [("claude", "lifecycle/steer"), ("grok", "lifecycle/life-steer")],
    ),
    # The daemon ends whatever a driver leaves, so both have to go for Codex's command to survive.
    "skip-the-sweep": Break(
        [
            before(
                "clivet_runtime/system/tree.py", "        if not self._ended.done():", "return 0"
            ),
            Patch("clivet_clis/codex/driver.py", "thread/backgroundTerminals/clean", "thread/read"),
        ],
        [("codex", "lifecycle/stop"), ("claude", "runtime/cancel-process-group")],
    ),
    "ignore-the-tier": Break(
        [Patch("clivet_runtime/daemon/agent.py", "tier=task.tier,", 'tier="full",')],
        [("codex", "permissions/read-tier"), ("grok", "permissions/tier-switch")],
    ),
    "resume-into-a-new-session": Break(
        [Patch("clivet_runtime/daemon/agent.py", "session=task.session,", "session=None,")],
        [("grok", "lifecycle/resume"), ("claude", "sessions/resume-keeps-id")],
    ),
    "deliver-twice": Break(
        [
            Patch(
                "clivet_runtime/daemon/collecting.py",
                'commit(me, offer.seqs, "inbox")',
                'commit(me, [], "inbox")',
            )
        ],
        [("codex", "runtime/result-delivered-once")],
    ),
    "take-an-error-for-success": Break(
        [
            Patch(
                "clivet_clis/claude/stream.py",
                'result["is_error"]',
                'result["subtype"] != "success"',
            )
        ],
        [("claude", "runtime/api-error-fails-turn")],
    ),
    "spare-the-children": Break(
        [
            Patch(
                "clivet_runtime/daemon/tasks.py",
                "tree = self._ledger.tree(self.controlled(caller, word))",
                "tree = [self.controlled(caller, word)]",
            )
        ],
        [("grok", "lifecycle/life-stop")],
    ),
    "ignore-the-effort": Break(
        [Patch("clivet_runtime/daemon/agent.py", "effort=task.asked_effort,", "effort=None,")],
        [("claude", "models/model-explicit")],
    ),
    "approve-what-was-denied": Break(
        [
            Patch(
                "clivet_runtime/daemon/approvals.py",
                'allow = outcome == "approved"',
                "allow = True",
            )
        ],
        [("codex", "approvals/denial-reason-reaches-model")],
    ),
    "take-accepted-for-read": Break(
        [
            before(
                "clivet_runtime/daemon/run.py",
                "            self.turns.accepted()",
                "self.turns.receive(signals.MessageRead(message.id))",
            )
        ],
        [("codex", "runtime/cancel-keeps-unread"), ("grok", "runtime/restart-keeps-unread")],
    ),
}


def rewrite(file, source):
    file.write_text(source, "utf-8")
    # Bytecode is matched to its source by whole seconds and size, which two edits can share.
    Path(cache_from_source(file)).unlink(missing_ok=True)


def scenario_path(name):
    return f"scenarios/{name}.yaml"


def come_out(wanted, cells, python):
    """Run the cells and print how each came out. Returns whether all were as wanted."""
    agreed = []
    for cli, scenario in cells:
        with tempfile.TemporaryDirectory() as folder:
            project = Project(folder, python=python)
            code, output = project.run("clivet", "run", scenario_path(scenario), f"--cli={cli}")
            results = list(project.results().values())
        outcomes = {result.outcome for result in results}
        agreed.append(outcomes == {wanted} and code == (0 if wanted == "holds" else 1))
        failed = [check.id for result in results for check in result.checks if not check.passed]
        found = " ".join([*outcomes, *failed]) or "did not run"
        print(f"  {cli:<7}{scenario:<40}{found}", flush=True)
        if not agreed[-1]:
            print(f"  wanted it to come out as {wanted}:\n{output}", flush=True)
    return all(agreed)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.sabotage", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"one of {', '.join(BREAKS)}")
    names = parser.parse_args().names or list(BREAKS)
    if unknown := [name for name in names if name not in BREAKS]:
        parser.error(f"there is no break named {unknown[0]}; choose from {', '.join(BREAKS)}")
    with tempfile.TemporaryDirectory() as folder:
        python, site = install(Path(folder))
        print("unbroken", flush=True)
        if not come_out("holds", [cell for name in names for cell in BREAKS[name].cells], python):
            sys.exit("a cell does not hold on the unbroken runtime, so its failure shows nothing")
        missed = []
        for name in names:
            print(name, flush=True)
            with BREAKS[name].made_in(site):
                if not come_out("fails", BREAKS[name].cells, python):
                    missed.append(name)
    print(f"the catalogue noticed {len(names) - len(missed)} of {len(names)} breaks")
    if missed:
        sys.exit(f"not noticed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
