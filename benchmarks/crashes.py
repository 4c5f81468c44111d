"""Kill the daemon at random points under load on the real CLIs, and count what was lost.

The verdicts come from the CLIs' own logs, the output that `inbox` wrote and the process table.
After each, a `land` is killed too, and the project must hold all of its changes or none.
"""

import argparse
import contextlib
import itertools
import random
import re
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.measure import Table
from clivet import builds, clis
from clivet.lab import Lab
from clivet.model import Rule, Say, Shell
from clivet_runtime import replies, sandbox, sessions
from clivet_runtime.connection import NotRunning
from clivet_runtime.errors import DispatchError

AT_ONCE = 3
LONGEST_LIFE_SECS = 1.2
PATIENCE_SECS = 120
LANDED_FILES = 200
LAND = """
import pathlib, sys
from clivet_runtime.sandbox import Sandbox
Sandbox(pathlib.Path(sys.argv[1])).land()
"""
ESCAPE = "setsid env -i sleep 600 >/dev/null 2>&1 & sleep 0.1; echo left-one-behind"


class Load:
    """A caller that keeps spawning, steering, resuming and collecting until the daemon dies."""

    def __init__(self, lab: Lab, seed: int) -> None:
        self.lab, self.client = lab, lab.client()
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.tasks: list[str] = []
        self.acknowledged: dict[str, str] = {}
        self.written: Counter[str] = Counter()
        self.refusals: list[str] = []

    def run(self) -> None:
        with contextlib.suppress(NotRunning):
            while True:
                try:
                    self.step()
                except NotRunning:
                    raise
                except DispatchError as error:
                    self.refusals.append(str(error))

    def step(self) -> None:
        self.client.inbox(write=self.note)
        working = [task["id"] for task in self.client.wait(timeout=0.05)["working"]]
        token = f"message-{next(self.numbers)}."
        text = f"{token} Work." if self.random.random() < 0.5 else token
        if len(working) >= AT_ONCE:
            if self.random.random() < 0.3:
                self.acknowledged[token] = self.client.send(self.random.choice(working), text)["id"]
        elif self.tasks and self.random.random() < 0.7:
            task = self.random.choice(self.tasks[-6:])
            self.acknowledged[token] = self.client.send(task, text)["id"]
        else:
            agent = self.random.choice(list(self.lab.builds))
            self.acknowledged[token] = self.client.spawn(agent, text, tier="full")["id"]
            self.tasks.append(self.acknowledged[token])

    def note(self, batch: replies.Batch) -> None:
        self.written.update(re.findall(r"result-\d+\.", batch["text"]))

    def finish(self) -> None:
        """Resume each task once, as an owner would after an interruption, and collect."""
        for task in self.tasks:
            self.client.send(task, "Carry on.")
            self.client.settle(task, PATIENCE_SECS)
        while self.client.inbox(write=self.note)["items"]:
            pass

    def logged(self) -> tuple[set[str], set[str]]:
        """The messages in the tasks' native logs, and the answers of the turns that completed."""
        messages, results = set(), set()
        for status in map(self.client.status, self.tasks):
            session = sessions.find(status["agent"], status["session"] or "", self.lab.env)
            events = session.read().events if session else []
            for event in events:
                if event.kind == "user":
                    messages.update(re.findall(r"message-\d+\.", event.text))
            for last, event in itertools.pairwise(events):
                if event.kind == "turn_end" and event.status == "completed":
                    results.update(re.findall(r"result-\d+\.", last.text))
        return messages, results


class Landings:
    """A sandbox whose work is landed by a process that is killed at a random point."""

    def __init__(self, root: Path, env: dict[str, str], seed: int) -> None:
        self.project, self.random = root / "project", random.Random(seed)
        self.project.mkdir(parents=True)
        self.env = {"HOME": str(root), "PATH": env["PATH"]}
        self.box = sandbox.Sandbox(root / "data/tasks/t/sandbox")
        self.broken: list[int] = []
        self.outcomes: Counter[str] = Counter()
        self.work(0)
        self.duration = 0.05  # Of the part that writes, as last measured.
        self.box.land()

    def work(self, number: int) -> None:
        script = f"""
            for n in $(seq {LANDED_FILES}); do echo {number} > file-$n; done
            rm -rf folder-*; mkdir folder-{number}; ln -s ../file-1 folder-{number}/link
        """
        argv = ["/bin/sh", "-ec", script]
        argv = self.box.prepare(clis.defaults()[0], argv, cwd=self.project, env=self.env)
        subprocess.run(argv, env=self.env, check=True)

    def holds(self, number: int) -> bool:
        wanted = {*(f"file-{n + 1}" for n in range(LANDED_FILES)), f"folder-{number}/link"}
        paths = [path for path in self.project.rglob("*") if path.name != f"folder-{number}"]
        return {str(path.relative_to(self.project)) for path in paths} == wanted and all(
            path.read_bytes() == b"%d\n" % number for path in paths
        )

    def kill_one(self, number: int) -> None:
        self.work(number)
        command = psutil.Popen([sys.executable, "-c", LAND, self.box.store])
        journal = self.box.store / "landing.json"
        workers: list[psutil.Process] = []
        while command.poll() is None and not workers:
            with contextlib.suppress(psutil.NoSuchProcess):  # Its other children are git.
                workers = [each for each in command.children() if "-I" in each.cmdline()]
        while command.poll() is None and not journal.exists():
            time.sleep(0.001)
        began = time.monotonic()
        # Killing the command leaves its worker, which must finish with no help.
        alone = self.random.random() < 0.25
        time.sleep(self.random.uniform(0, self.duration))
        for process in [command] if alone else [command, *workers]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        command.wait()
        with self.box.locked():  # Its worker has the lock for as long as it lives.
            pass
        if alone:
            self.duration = time.monotonic() - began
        else:
            self.box.recover()
        whole = self.holds(number)
        self.outcomes["finished" if whole else "undone"] += 1
        sound = whole or (not alone and self.holds(number - 1))
        self.box.land()
        if not (sound and self.holds(number)):
            self.broken.append(number)


def is_sound(store: Path) -> bool:
    with contextlib.closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as db:
        return db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=clis.defaults())
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", action="store_true", help="keep the lab")
    args = parser.parse_args()
    numbers, moments = itertools.count(), random.Random(args.seed)
    rules = [
        Rule(Shell(ESCAPE), when=r"\A(?![\s\S]*left-one-behind)[\s\S]*Work\."),
        Rule(lambda _: Say(f"result-{next(numbers)}.")),
    ]
    orphans, unsound, interrupted = [], 0, 0
    with Lab(map(builds.fetch, args.specs), rules=rules, keep=args.keep) as lab:
        load = Load(lab, args.seed)
        can_land = not sandbox.unavailable(lab.env)
        landings = Landings(lab.root / "landings", dict(lab.env), args.seed) if can_land else None
        for number in range(1, args.kills + 1):
            daemon = psutil.Process(lab.start_daemon().daemon_status()["pid"])
            caller = threading.Thread(target=load.run)
            caller.start()
            time.sleep(moments.uniform(0, LONGEST_LIFE_SECS))
            interrupted += len(daemon.children(recursive=True)) > 1  # One is its spare keeper.
            daemon.kill()
            caller.join()
            orphans += lab.leftovers()
            unsound += not is_sound(Path(load.client.home, "store.sqlite"))
            if landings:
                landings.kill_one(number)
        lab.start_daemon()
        load.finish()
        messages, results = load.logged()
        if args.keep:
            print(f"kept {lab.root}")

    table = Table()
    table.row("Kills of the daemon", args.kills, "", detail=f"{interrupted} with agents running")
    lost = {token: task for token, task in load.acknowledged.items() if token not in messages}
    for work, found, of in (
        ("Acknowledged messages lost", list(lost.items()), len(load.acknowledged)),
        ("Finished results lost", sorted(results - set(load.written)), len(results)),
        ("Commands refused", load.refusals, None),
        ("Orphans", orphans, None),
    ):
        detail = " ".join([f"of {of}" if of else "", *map(str, found[:5])])
        table.row(work, len(found), "", at_most=0, detail=detail)
    table.row("Stores that failed their integrity check", unsound, "", at_most=0)
    if landings:
        detail = ", ".join(f"{count} {how}" for how, count in sorted(landings.outcomes.items()))
        table.row("Kills of a landing", landings.outcomes.total(), "", detail=detail)
        detail = " ".join(map(str, landings.broken[:5]))
        table.row(
            "Landings left in part, or lost", len(landings.broken), "", at_most=0, detail=detail
        )
    table.row("Results repeated by a crash", load.written.total() - len(load.written), "")
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
