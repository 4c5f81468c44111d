"""The CPU time of a sandboxed start, `changes` and `land` in a large repository, against git's."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import Table
from clivet import clis
from clivet_runtime.sandbox import Sandbox

PER_FOLDER = 50
EDITED_FOLDERS = 2


def cpu_time(job: Callable[[], object]) -> float:
    before = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - before


def fill(project: Path, files: int) -> None:
    """Half of the files are sources, and half are ignored dependencies."""
    for number in range(files):
        top = "src" if number < files // 2 else "node_modules"
        path = project / top / str(number // PER_FOLDER) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"line {line} of {number}\n" for line in range(40)), "utf-8")
    (project / ".gitignore").write_bytes(b"node_modules/\n")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        project, box = Path(home, "project"), Sandbox(Path(home, "data/tasks/t/sandbox"))
        env = {"HOME": home, "PATH": os.environ["PATH"]}

        def run(argv: list[str]) -> None:
            subprocess.run(argv, cwd=project, env=env, check=True, capture_output=True)

        def start(script: str) -> None:
            run(box.prepare(clis.defaults()[0], ["sh", "-ec", script], cwd=project, env=env))

        fill(project, args.files)
        commit = "git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm first"
        run(["sh", "-ec", f"git init -q; git add -A; {commit}; sleep 1; git status"])
        status = cpu_time(lambda: run(["git", "status", "--ignored", "--untracked-files=all"]))
        folders = " ".join(f"src/{number}/*" for number in range(EDITED_FOLDERS))
        jobs: dict[str, Callable[[], object]] = {
            "First start": lambda: start("true"),
            "Later start": lambda: start(f"sed -i 1s/line/task/ {folders}; touch node_modules/new"),
            "`changes`": box.changes,
            "`land`": box.land,
        }
        table = Table()
        for work, job in jobs.items():
            seconds = cpu_time(job)
            table.row(
                work, seconds / status, detail=f"{seconds:.2f} s; `git status` {status:.2f} s"
            )
        box.remove()
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
