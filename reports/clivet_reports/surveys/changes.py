"""The facts that differ between two surveys, each told once with the situations that show it."""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from clivet_reports.surveys.survey import FROM_CODE, SEPARATOR, Facts, Observed, Survey, prose_of
from clivet_reports.surveys.topics import Change

_LONG_LIST = 5
_CALL_TOPICS = ("call", "result")


class Difference(Struct):
    topic: str
    path: tuple[str, ...]
    change: Change
    before: tuple[str, ...]
    """The values that went. Those that stayed are in neither."""
    after: tuple[str, ...]
    scenes: list[str]
    opt_out: str = ""
    """An opt-out under which it happens."""
    words: str = ""
    """What the newer version said, or the value that stands for that."""
    elsewhere: bool = False
    """The version that lacks it here has it in another situation."""
    texts: list[tuple[str, str]] = field(default_factory=list)
    """For prose, each different pair of values."""

    @property
    def key(self) -> str:
        return " ".join(filter(None, [self.topic, *self.path]))

    @property
    def cause(self) -> str:
        """Runs that end alike and give different reasons are different news."""
        return self.words if self.topic == "ending" else ""


class Gap(Struct):
    """A situation that was not compared, or only in part."""

    situation: str
    reason: str


def differences(old: Survey, new: Survey) -> tuple[list[Difference], list[Gap]]:
    found: dict[object, Difference] = {}
    gaps = []
    for name in new.situations | old.situations:
        before, after = old.situations.get(name), new.situations.get(name)
        if reason := _not_comparable(old, before, new, after):
            gaps.append(Gap(name, reason))
            continue
        assert before and after
        if cuts := [f"{s.version} {o.cut}" for s, o in ((old, before), (new, after)) if o.cut]:
            gaps.append(Gap(name, f"both {after.cut}" if before.cut == after.cut else cuts[-1]))
        for each in _in_situation(name, before, after):
            is_prose = each.before and each.after and prose_of(each.after[0])
            values = () if is_prose else (each.before, each.after, each.cause)
            known = found.setdefault((each.topic, each.path, each.change, values), each)
            if is_prose and (pair := (each.before[0], each.after[0])) not in known.texts:
                known.texts.append(pair)
            if known is not each:
                known.scenes += each.scenes
                known.opt_out = min(
                    filter(None, (known.opt_out, each.opt_out)), key=len, default=""
                )
    known_to = {"new": _keys(old), "gone": _keys(new)}
    for each in found.values():
        each.elsewhere = SEPARATOR.join([each.topic, *each.path]) in known_to.get(each.change, ())
    return list(found.values()), gaps


def _keys(survey: Survey) -> set[str]:
    return set().union(*(facts for o in survey.situations.values() for facts in o.scenes.values()))


def situation_of(scene: str) -> str:
    return scene.partition(": ")[0]


def _not_comparable(
    old: Survey, before: Observed | None, new: Survey, after: Observed | None
) -> str:
    for survey, observed in ((old, before), (new, after)):
        if observed is None:
            return f"not surveyed on {survey.version}"
        if observed.error:
            return f"could not run on {survey.version}: {observed.error}"
    assert before and after
    return "" if before.digest == after.digest else "defined differently in the two surveys"


def _in_situation(name: str, before: Observed, after: Observed) -> Iterator[Difference]:
    cut = bool(before.cut or after.cut)
    for scene in after.scenes | before.scenes:
        old, new = before.scenes.get(scene, {}), after.scenes.get(scene, {})
        if old == new:
            continue
        where = f"{name}: {scene}" if scene else name
        if not (old and new):
            if not cut:  # Such as a sub-agent that no longer starts. Its facts go with it.
                ending = [("took place",), ("did not take place",)][:: 1 if old else -1]
                yield Difference("ending", (), "changed", ending[0], ending[1], [where])
            continue
        for each in _with_moves(list(_in_scene(old, new, cut))):
            each.scenes = [where]
            each.opt_out = after.about if after.opt_out else ""
            if each.topic == "ending":
                each.words = after.words
            yield each


def _in_scene(old: Facts, new: Facts, cut: bool) -> Iterator[Difference]:
    keys = sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))
    lone = {key for key in keys if key not in old or key not in new}
    for key in keys:
        topic, *path = key.split(SEPARATOR)
        # What a run that ended early lacks says nothing.
        if cut and (key in lone or topic not in ("ending", *_CALL_TOPICS)):
            continue
        if any(SEPARATOR.join([topic, *path[:n]]) in lone for n in range(1, len(path))):
            continue
        if topic in ("result", "length") and SEPARATOR.join(["call", *path]) in keys:
            continue
        went = tuple(value for value in old.get(key, ()) if value not in new.get(key, ()))
        came = tuple(value for value in new.get(key, ()) if value not in old.get(key, ()))
        change: Change = "changed" if went else "grown"
        if key in lone:
            change = "gone" if key in old else "new"
        if topic == "tool" and len(path) > 1:
            topic = "parameter"
        is_swap = len(went) == len(came) == 1 and topic != "header"
        if key not in lone and not is_swap and _is_list(topic, old[key], new[key]):
            yield from _in_list(topic, tuple(path), went, came)
            continue
        found = Difference(topic, tuple(path), change, went, came, [])
        if topic == "call":
            found.words = "".join(new.get(SEPARATOR.join(["result", *path]), ())[:1])
        yield found


def _is_list(topic: str, old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return max(len(old), len(new)) > (1 if topic == "header" else _LONG_LIST)


def _in_list(
    topic: str, path: tuple[str, ...], went: tuple[str, ...], came: tuple[str, ...]
) -> Iterator[Difference]:
    """What left a list is told apart from what joined it, and so is each value of a header."""
    for lost in [(value,) for value in went] if topic == "header" else filter(None, [went]):
        yield Difference(topic, path, "changed", lost, (), [])
    for added in [(value,) for value in came] if topic == "header" else filter(None, [came]):
        yield Difference(topic, path, "grown", (), added, [])


def _with_moves(found: list[Difference]) -> list[Difference]:
    """A tool that went, and came back under a longer or shorter name, has moved."""
    went, came = (
        {each.path[0]: each for each in found if (each.topic, each.change) == ("tool", change)}
        for change in ("gone", "new")
    )
    for old in went:
        ends = [new for new in came if _ends_alike(old, new)]
        if new := min(ends, key=lambda new: abs(len(new) - len(old)), default=None):
            found.remove(came.pop(new))
            found[found.index(went[old])] = Difference(
                "move", (old,), "changed", (old,), (new,), []
            )
    return found


def _ends_alike(*names: str) -> bool:
    parts = (re.split(r"\.|__\.?", name.removesuffix(FROM_CODE)) for name in names)
    shorter, longer = sorted(parts, key=len)
    return longer[-len(shorter) :] == shorter
