"""`clivet run` on the whole catalogue, with controls, on the three pinned CLIs."""

import tempfile

import psutil

from benchmarks.measure import Table, command_time
from clivet import builds, clis


def main() -> bool:
    for cli in clis.defaults():
        builds.fetch(cli)
    table = Table()
    psutil.cpu_percent()
    with tempfile.TemporaryDirectory() as folder:
        seconds = command_time("clivet", "run", cwd=folder)
    detail = f"{psutil.cpu_count()} cores, {psutil.cpu_percent():.0f}% busy"
    table.row("the whole catalogue", seconds, "s", at_most=180, detail=detail)
    return table.missed


if __name__ == "__main__":
    raise SystemExit(main())
