"""Made-up records. They test the rendering and are evidence of nothing."""

import itertools

from msgspec.structs import replace

from clivet_reports import store
from clivet_reports.assemble import Observation, Target, assemble
from clivet_reports.record import Check, Control, Result

HOSTILE = (
    "a | b `c` <script>document.title=1</script> </script><!-- [x](y) *z* \\ \ud83d \x1b[2J\n."
)

_clock = itertools.count()


def result(id="steer", outcome="holds", **fields):
    defaults = {
        "via": "dispatch",
        "claim": f"The claim called {id} is true.",
        "topic": "lifecycle",
        "path": f"scenarios/{id}.yaml",
        "digest": "first",
        "steps": ("spawn child", "wait child"),
        "checks": (
            Check(
                id="acted", passed=outcome != "fails", wanted="a file", events=("tool_call touch",)
            ),
        ),
        "controls": (Control(change="without steer", breaks="acted", bit=True),),
    }
    return Result(id=id, outcome=outcome, **defaults | fields)


def record(version, *results, shapes=(), **where):
    """Each one is newer than the one before."""
    defaults = {"cli": "codex", "platform": "linux-x64", "mode": "scripted"}
    target = Target(version=version, **defaults | where)
    cells = [Observation(target=target, result=r, shapes=shapes) for r in results or [result()]]
    [made] = assemble(cells, "0.1.0")
    return replace(made, date=f"2030-01-02T03:04:05.{next(_clock):06}Z")


def saved(folder, *records):
    for one in records:
        store.write(folder, one)
    return folder
