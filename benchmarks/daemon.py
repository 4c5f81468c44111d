"""The daemon with many tasks at once, with many stored, and how fast it wakes a caller."""

import argparse
import contextlib
import statistics
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from benchmarks.floor import call
from benchmarks.measure import Table, medians, timed
from clivet import builds, clis
from clivet.builds import Build
from clivet.deadline import Deadline
from clivet.lab import Lab
from clivet.model import Hold, Rule
from clivet.probe.session import Starter
from clivet_runtime.clis import signals
from clivet_runtime.commands.common import NOTHING_RUNNING
from clivet_runtime.daemon import database
from clivet_runtime.daemon.core import Core
from clivet_runtime.daemon.folders import Folders
from clivet_runtime.daemon.ledger import Ledger
from clivet_runtime.daemon.store import Store
from clivet_runtime.daemon.tasks import Order
from clivet_runtime.identity import Caller
from clivet_runtime.system.paths import private_dir

PATIENCE_SECS = 300
PROMPT = "Please run `echo task-{}.`"
# The model answers nobody until all have asked, so the tasks provably run at once.
TOGETHER = [Rule(Hold("together"), when="Please run")]


def release_when_all_asked(lab: Lab, count: int) -> None:
    def all_asked(_: object) -> bool:
        return sum(request.kind == "main" for request in lab.model.requests) >= count

    lab.model.wait_for(all_asked, PATIENCE_SECS)
    lab.gate("together").release()


def bare_crowd(build: Build, count: int) -> float:
    with (
        Lab([build], rules=TOGETHER) as lab,
        ThreadPoolExecutor(count) as pool,
        contextlib.closing(Starter(build, lab, Deadline(PATIENCE_SECS))) as starter,
    ):
        started = time.perf_counter()
        turns = pool.map(lambda number: starter().turn(PROMPT.format(number)), range(count))
        release_when_all_asked(lab, count)
        list(turns)
        return time.perf_counter() - started


def crowd(build: Build, count: int, sizes: list[float]) -> float:
    with Lab([build], rules=TOGETHER) as lab:
        client = lab.client()
        call(lab, "dispatch", "status")
        daemon = psutil.Process(client.daemon_status()["pid"])
        started = time.perf_counter()
        for number in range(count):
            client.spawn(build.cli, PROMPT.format(number), tier="full")
        release_when_all_asked(lab, count)
        results: list[str] = []
        while client.wait()["news"]:
            results += (item["text"] for item in client.inbox()["items"])
            sizes.append(daemon.memory_info().rss / 1e6)
        seconds = time.perf_counter() - started
    times = Counter(sum(f"task-{n}." in text for text in results) for n in range(count))
    if times != {1: count} or len(results) != count:
        raise SystemExit(f"results did not arrive exactly once: {times}\n{results[:3]}")
    return seconds


def at_once(table: Table, build: Build, count: int, rounds: int) -> None:
    sizes: list[float] = []
    pairs = [(crowd(build, count, sizes), bare_crowd(build, count)) for _ in range(rounds)]
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    work = f"{build.cli}: {count} tasks at once"
    detail = f"{ours:.1f} s / {bare:.1f} s; each result came once"
    table.row(f"{work} / bare", ours / bare, at_most=1.3, detail=detail)
    table.row(f"{work}, the daemon's memory", max(sizes), "MB", at_most=80)


def wake_up(table: Table, build: Build, rounds: int) -> None:
    """The clock starts when the daemon has parsed the CLI's end of turn."""
    with Lab([build]) as lab:
        call(lab, "dispatch", "status")
        client, delays = lab.client(), []
        for _ in range(rounds):
            task = client.spawn(build.cli, PROMPT.format(0), tier="full")["id"]
            call(lab, "dispatch", "wait")
            returned = time.time()
            client.settle(task, PATIENCE_SECS)
            client.inbox()
            (ended,) = (entry["at"] for entry in client.log(task) if entry["kind"] == "result")
            delays.append((returned - ended) * 1000)
        work = f"{build.cli}: end of turn to the exit of `dispatch wait`"
        table.row(work, statistics.median(delays), "ms", at_most=10)

        daemon = psutil.Process(client.daemon_status()["pid"])
        time.sleep(1.5)  # The first clean-up comes a second after the start.
        before = sum(daemon.num_ctx_switches())
        time.sleep(2)
        wakings = sum(daemon.num_ctx_switches()) - before
        table.row(f"{build.cli}: idle daemon, wake-ups in 2 s", wakings, "", at_most=0)
        size = daemon.memory_info().rss / 1e6
        table.row(f"{build.cli}: idle daemon, memory", size, "MB", at_most=40)


class NoProcesses:
    def wake(self, task: str) -> None: ...
    def stop(self, task: str) -> None: ...
    def alive(self, task: str) -> bool:
        return False

    def decide(self, task: str, native: str, allow: bool, reason: str) -> None: ...


def fill(home: Path, count: int) -> None:
    """Finished and collected tasks of one caller, made by the daemon's own logic."""
    private_dir(home)
    with contextlib.closing(Store(database.open_writable(home / database.FILE))) as store:
        core = Core(Ledger(store, Folders(home), time.time, lambda *_: None), NoProcesses(), 1)
        for number in range(count):
            order = Order("codex", "Do it. " * 50, "work", "/", name=f"job-{number}")
            turns = core.turns(core.tasks.spawn(Caller(), order).id)
            message = turns.next_message()
            turns.accepted()
            for signal in (
                signals.TurnStarted(),
                signals.MessageRead(message.id),
                *(signals.ToolStarted(str(tool), "shell", "make test") for tool in range(5)),
                signals.TurnEnded("completed", "Done. " * 100, "m", None),
                signals.Idle(),
            ):
                turns.receive(signal)
            core.delivery.commit("user", core.delivery.offer("user").seqs, "inbox")


def stored(table: Table, count: int, rounds: int) -> None:
    def start_up(lab: Lab) -> float:
        lab.client().daemon_stop()
        return timed(partial(call, lab, "dispatch", "status"))

    def command(name: str, lab: Lab) -> float:
        started = time.perf_counter()
        done = subprocess.run(["dispatch", name], env=lab.env, capture_output=True)
        if done.returncode not in (0, NOTHING_RUNNING):
            raise SystemExit(done.stderr.decode())
        return time.perf_counter() - started

    with Lab([]) as few, Lab([]) as many:
        fill(Path(few.client().home), 10)
        fill(Path(many.client().home), count)
        jobs = {"start-up": start_up} | {it: partial(command, it) for it in ("status", "inbox")}
        for work, job in jobs.items():
            took = medians({"many": partial(job, many), "few": partial(job, few)}, rounds)
            detail = f"{took['many'] * 1000:.0f} ms / {took['few'] * 1000:.0f} ms"
            ratio = took["many"] / took["few"]
            table.row(f"{work}, {count:,} stored tasks / 10", ratio, at_most=1.5, detail=detail)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=clis.defaults())
    parser.add_argument("--at-once", type=int, default=50)
    parser.add_argument("--stored", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--crowds", type=int, default=1, help="rounds of many tasks at once")
    args = parser.parse_args()
    table = Table()
    stored(table, args.stored, args.rounds)
    for build in map(builds.fetch, args.specs):
        wake_up(table, build, args.rounds)
        at_once(table, build, args.at_once, args.crowds)
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
