"""Loads a scenario, or refuses it with every mistake that can be found without running it."""

import hashlib
import json
import math
from dataclasses import dataclass, replace
from pathlib import Path

from clivet.claims.claim import WORDING, Control
from clivet.claims.document import Document, Place, typed
from clivet.claims.fields import suggest
from clivet.claims.validation import Faults, keys_of, respelt, unknown_key, validate
from clivet.clis import defaults, parts
from clivet.scenario.language import copies
from clivet.scenario.language.checks import Check
from clivet.scenario.language.dry_run import DryRun
from clivet.scenario.language.schema import Header, ScenarioFile, Step
from clivet.scenario.language.script import BUILT_IN_NAMES, NO_VALUE, Script, Source, control_place
from clivet_reports.page import without_report

MAX_MATRIX = 256


@dataclass(frozen=True)
class Scenario:
    document: Document
    header: Header
    digest: str
    scripts: dict[str, list[Script]]
    """For each default or named CLI, one script for each point of the matrix."""
    others: dict[tuple[str, str], set[str]]
    """The further CLIs that a lab needs, by the CLI under test and the script's label."""
    copied: set[Path]
    """The files and folders that it takes from beside itself."""

    def ready_for(self, cli: str) -> list[Script]:
        """Any CLI's scripts. One that the file does not name costs nothing until now."""
        if cli not in self.scripts:
            self.scripts[cli] = _tried(self.document, self.header, cli, self.others, set())
        return self.scripts[cli]

    @property
    def digest_alone(self) -> str:
        """The digest of its own text."""
        return _digest(self.document, set())


def load(path: Path, shown: str | None = None, via: str | None = None) -> Scenario:
    """`shown` is the path as messages give it, and `via` a route to add. Raises InvalidScenario."""
    document = Document(path, shown or str(path))
    document.data = respelt(document, ScenarioFile, document.data)
    header = _header(document)
    if via and via not in header.via:
        header = header.model_copy(update={"via": [*header.via, via]})
    scripts: dict[str, list[Script]] = {}
    others: dict[tuple[str, str], set[str]] = {}
    copied: set[Path] = set()
    for cli in sorted(header.clis, key=lambda cli: cli not in defaults()):
        if not _is_further(document, cli):
            scripts[cli] = _tried(document, header, cli, others, copied)
    if not document.sound:
        raise document.error()
    return Scenario(document, header, _digest(document, copied), scripts, others, copied)


def _is_further(document: Document, cli: str) -> bool:
    """A CLI that the file does not name can neither make it invalid nor change its digest."""
    return document.data.get("clis") is None and cli not in defaults()


def _tried(
    document: Document,
    header: Header,
    cli: str,
    others: dict[tuple[str, str], set[str]],
    copied: set[Path],
) -> list[Script]:
    """One CLI's scripts with their obstacles. Adds to `others` and `copied`."""
    each, listed = list(Script.each(document, header, cli)), document.data.get("clis") is not None
    further = _is_further(document, cli)
    lacked: dict[str, str | None] = {}
    with document.set_aside(lambda text: further or (not listed and NO_VALUE in text)) as why:
        for script in each:
            dry_runs = _dry_runs(script)
            others[cli, script.label] = {name for r in dry_runs for name in r.clis} - {cli}
            lacked[script.label] = _lacked(dry_runs[0])
            copied.update(*(r.copied for r in dry_runs))
        if further:
            _check_covered(each[0])
    return [replace(s, obstacle=lacked[s.label] or next(iter(why), None)) for s in each]


def _dry_runs(script: Script) -> list[DryRun]:
    main = DryRun(script)
    _check_names(main)
    controls = [_control(main, c) for c in script.header.controls if script.cli in c.clis]
    return [main, *filter(None, controls)]


def _lacked(run: DryRun) -> str | None:
    if run.uses and run.clis == {run.script.cli}:  # With others in it, the use may be theirs.
        for ability, sentence in parts(run.script.cli).lacks.items():
            if ability in run.uses:
                return f"does not apply: {sentence}"
    return None


def _check_covered(script: Script) -> None:
    """Whether a file that was written without this CLI in mind can say anything of it."""
    controls, fault = script.header.controls, script.document.fault
    if controls and not any(script.cli in control.clis for control in controls):
        fault(("controls",), f"no control is for {script.cli}")
    for key in ("home", "mcp", "env"):
        unset = script.unset(key)
        if unset and all({*unset} - {*replace(script, cli=cli).unset(key)} for cli in defaults()):
            fault((key,), script.lack(unset[0]))


def _header(document: Document) -> Header:
    """Build the header, setting faulty keys aside so that the rest of the file is checked too."""
    allowed = keys_of(ScenarioFile)
    faulty: set[str] = set()
    for key in document.data.keys() - allowed.keys():
        document.fault((key,), unknown_key(key, allowed), key=True)
    data = {"id": document.path.stem, "topic": document.path.absolute().parent.name}
    data |= {k: v for k, v in document.data.items() if k in Header.model_fields and v is not None}
    try:
        header = validate(Header, data)
    except Faults as error:
        faulty = {str(fault.place[0]) for fault in error.faults}
        for fault in error.faults:
            if fault.place[0] == "id" and "id" not in document.data:
                document.fault((), f"the file's name is its id: {fault.message}, or set id")
            else:
                document.fault(fault.place, fault.message, key=fault.at_key)
        sound = {key: value for key, value in data.items() if key not in faulty}
        header = validate(Header, {"id": "unnamed", "claim": "unstated", **sound})
    if "bare" in header.via:
        document.fault(("via",), "a scenario goes via dispatch or terminal; bare is for probes")
    if math.prod(map(len, header.matrix.values())) > MAX_MATRIX:
        document.fault(("matrix",), f"the matrix has more than {MAX_MATRIX} combinations")
        raise document.error()
    # Without these, everything that refers to them would be reported as well.
    if faulty & {"tokens", "vars", "matrix", "clis"} or "bare" in header.via:
        raise document.error()
    return header


def _check_names(main: DryRun) -> None:
    script, fault = main.script, main.fault
    root = Source((), script.document.data)
    if not script.steps:
        fault(("steps",), "a scenario needs steps")
    steps_check = any(isinstance(check, Step) for check in main.checks.values())
    if all(map(_given, script.checks)) and not steps_check:
        narrowed = f" on {script.cli}" if root.items("expect") != script.expect else ""
        fault(("expect",), f"nothing is checked{narrowed}; expect needs a check that is not given")
    taken = set(BUILT_IN_NAMES)
    named = [(source.data, source.place, False) for source in root.items("tokens")]
    named += [(name, ("matrix", name), True) for name in script.point]
    named += [(name, source.place, True) for name, source in script.section("vars").items()]
    for name, place, is_key in named:
        if name in taken or not name.isidentifier():
            why = "is taken" if name in taken else 'cannot be used in a template; use "_"'
            fault(place, f'the name "{name}" {why}', key=is_key)
        taken.add(name)
    for known, source in zip(script.header.known, root.items("known"), strict=False):
        if stray := set(known.cli) - set(script.header.clis):
            fault((*source.place, "cli"), f"the scenario does not run on {min(stray)}")
        for index, name in enumerate(known.fails if script.cli in known.cli else ()):
            if problem := _not_a_check(main, name):
                fault((*source.place, "fails", index), problem)


def _given(check: Source) -> bool:
    return str(check.get("given")).lower() in ("true", "yes", "on")


def _not_a_check(main: DryRun, name: str) -> str | None:
    check = main.checks.get(name)
    if isinstance(check, Check) and check.given:
        return f'"{name}" is a precondition; when it is false, nothing has been tested'
    if name in main.checks:
        return None
    if name in main.ids:
        return f'"{name}" cannot fail; name a check under expect, or a wait, reach or expect step'
    return f'no check has the id "{name}"{suggest(name, main.checks)}'


def _control(main: DryRun, control: Control) -> DryRun | None:
    script = main.script
    place = control_place(script.document, script.header, control)
    problems: list[tuple[Place, str]] = []
    steps: list[tuple[Place, str]] = [
        (("without", index), name) for index, name in enumerate(control.without)
    ]
    for name, other in control.replace.items():
        steps += [(("replace", name), step) for step in (name, other) if isinstance(step, str)]
    for at, name in steps:
        if name not in main.step_ids:
            problems.append((at, f'no step has the id "{name}"{suggest(name, main.step_ids)}'))
    for name, source in script.under(control).replaced.items():
        if name not in script.variables and name not in script.unset("vars"):
            message = f'no var is named "{name}"{suggest(name, script.variables)}'
            problems.append((source.place[len(place) :], message))
    changed = script.under(control)
    if changed.unset_by_control and not (changed.replaced or control.without or control.replace):
        problems.append((("set",), script.lack(changed.unset_by_control[0])))
    if problem := _not_a_check(main, control.breaks):
        problems.append((("breaks",), problem))
    for at, message in problems:
        main.fault((*place, *at), message)
    if problems:
        return None
    sabotaged = DryRun(changed)
    before, after = main.checks[control.breaks], sabotaged.checks.get(control.breaks, False)
    moved = main.anchors(before) != sabotaged.anchors(before)
    if before and after is not None and (before != after or moved):
        message = f'this control changes the check "{control.breaks}" itself, so it proves nothing'
        main.fault(place, message)
    return sabotaged


def _digest(document: Document, copied: set[Path]) -> str:
    run = {key: value for key, value in document.data.items() if key not in WORDING}
    text = json.dumps(typed(run, keep_spelling=True), sort_keys=True)
    digest = hashlib.sha256(text.encode("ascii"))
    for source in sorted(copied, key=Path.as_posix):  # Paths sort by other rules on Windows.
        digest.update(b"\0")
        for name, file in copies.members(source):
            # A checkout may change line ends, which should not make evidence stale.
            whole = copies.content(file).replace(b"\r\n", b"\n")
            if (content := without_report(whole)) or not whole:
                digest.update(f"\0{name}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:16]
