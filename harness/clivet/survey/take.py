"""Takes a survey: plays its situations side by side, and gathers their facts."""

import asyncio
import contextlib
import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from functools import partial

from clivet import clis
from clivet.builds import Build, in_use
from clivet.clis.base import Site
from clivet.errors import CliError
from clivet.lab import settings
from clivet.lab.census import Census
from clivet.survey import interface, local_facts
from clivet.survey.facts import Notebook
from clivet.survey.model import Model
from clivet.survey.patience import patience
from clivet.survey.place import KEY, Place
from clivet.survey.plan import Plan
from clivet.survey.runs import Ran, play
from clivet.survey.wire_facts import note_wire
from clivet_reports.surveys.survey import Observed
from clivet_runtime.clis.transport import JsonRpc
from clivet_runtime.system.removal import remove

_MOST_TAKES = 5


def take(
    build: Build, plan: Plan, names: Sequence[str], progress: Callable[[int], None]
) -> tuple[dict[str, Observed], dict[str, str]]:
    """What was observed in each situation, and the vendor's prose by its hash."""
    prose: dict[str, str] = {}
    found: dict[str, Observed] = {}

    async def take_one(name: str, cores: asyncio.Semaphore) -> None:
        async with contextlib.nullcontext() if plan.situations[name].waits else cores:
            found[name] = await _settled(build, plan, name, prose)
        progress(len(found))

    async def take_all() -> None:
        cores = asyncio.Semaphore((os.process_cpu_count() or 1) + 1)
        async with asyncio.TaskGroup() as group:
            for name in sorted(names, key=lambda name: -_length(plan, name)):
                group.create_task(take_one(name, cores))

    with in_use(build):
        asyncio.run(take_all())
    return {name: found[name] for name in names}, prose


def _length(plan: Plan, name: str) -> int:
    """The long ones go first, so that no core is left alone at the end."""
    situation = plan.situations[name]
    steps = sum(map(len, situation.scripts.values())) + 10 * len(situation.runs)
    return steps + 200 * bool(situation.help or situation.tries)


async def _settled(build: Build, plan: Plan, name: str, prose: dict[str, str]) -> Observed:
    """A hang, or the winner of a race, is a fact about the CLI only if it is seen twice."""
    takes: list[Observed] = []
    for _ in range(_MOST_TAKES):
        observed = await _observe(build, plan, name, prose)
        if any(each.scenes == observed.scenes for each in takes) or not (
            plan.situations[name].timed or "hung" in observed.cut
        ):
            return observed
        takes.append(observed)
    return Observed(observed.about, observed.digest, error="it went differently each time")


async def _observe(build: Build, plan: Plan, name: str, prose: dict[str, str]) -> Observed:
    situation = plan.situations[name]
    observed = Observed(situation.about, plan.digest(name), opt_out=situation.opt_out)
    place = Place(situation, plan.habits)
    model, census = Model(place, clis.dialect(build.cli)), Census(place.home)
    try:
        await model.open()
        place.furnish(build, model.url)
        book = Notebook(place, build.version, prose)
        book.fixed[str(build.folder or build.executable.parent)] = "<build>"
        await _play(build, place, model, book, census, observed)
    except Exception as error:  # A version may do anything, and the other situations still count.
        observed.error = f"{type(error).__name__}: {error}".replace(str(place.root), "")
    finally:
        census.sweep(())
        remove(place.root)
        await model.close()
    if model.faults:
        observed.error = model.faults[0]
    return observed


async def _play(
    build: Build, place: Place, model: Model, book: Notebook, census: Census, observed: Observed
) -> None:
    situation, raw = place.situation, clis.parts(build.cli).raw
    envelope = raw().envelope if raw else JsonRpc()
    if situation.prepare:
        await _execute("sh", place, ["-ec", place.filled(situation.prepare)], check=True)
    if situation.trust_hooks:
        await asyncio.to_thread(_trust_hooks, build, place)
    before = local_facts.files(place) if book.wants("file") else {}
    played: list[Ran] = []
    for run in situation.runs:
        played.append(await play(run, build.executable, place, model, envelope))
        if played[-1].cut:
            break
    await asyncio.to_thread(census.sweep, ())
    if (main := model.scripts.started.get("main")) and "model" in main.requests[0].body:
        book.model = main.requests[0].body["model"]
    for ran in played:
        local_facts.note_run(book, ran, place, envelope)
        observed.commands.append(book.clean(shlex.join([build.cli, *ran.args]))[:400])
        if ran.cut:
            observed.cut, observed.words = ran.cut, book.clean(local_facts.last_words(ran))[:200]
    whole = not any(run.until or run.stop for run in situation.runs)
    note_wire(book, model, clis.dialect(build.cli).wire, place.habits, whole)
    local_facts.note_traces(book, place)
    if before:
        local_facts.note_files(book, place, before)
    execute = partial(_execute, str(build.executable), place)
    if situation.help is not None:
        await interface.note_help(book, execute, situation.help)
    for tries in situation.tries:
        await interface.note_tries(book, execute, tries)
    if situation.names:
        interface.note_names(book, build.executable, situation.names)
    if situation.schemas:
        interface.note_schemas(book, place.path(situation.schemas))
    observed.scenes = book.facts()


async def _execute(
    program: str, place: Place, arguments: Sequence[str], check: bool = False
) -> tuple[int, str]:
    done = await asyncio.to_thread(
        subprocess.run,
        [program, *place.filled(list(arguments))],
        cwd=place.work,
        env=place.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=2 * patience(),
        check=check,
        start_new_session=True,
    )
    return done.returncode, done.stdout


def _trust_hooks(build: Build, place: Place) -> None:
    site = Site(place.home, place.work, place.names["url"], KEY)
    with contextlib.suppress(CliError, KeyError):  # A version from before trust was needed.
        trust = clis.setup(build.cli).trust_hooks(build.executable, site, place.env)
        for name, document in trust.items():
            settings.merge_into(place.home / name, document)
