"""Playing situations, and reading what they show."""

import asyncio

import msgspec
import pytest

from clivet import clis
from clivet.survey import interface, plan
from clivet.survey.facts import Notebook
from clivet.survey.place import Place
from clivet.survey.take import take
from clivet_reports.surveys.topics import TOPICS
from clivet_runtime.system.removal import remove

HELP = """\
Usage: tool [OPTIONS]

Commands:
  run|go [options]  Starts
                    a thing
  stop              Ends it [aliases: halt]

Options:
  -m, --mode <MODE>
          How

          [default: quick]
          [possible values: quick, slow]

      --quiet
          Deprecated
"""


@pytest.fixture
def book():
    place = Place(plan.Situation("", list(TOPICS)), plan.load("codex").habits)
    place.env["PATH"] = "/nowhere"
    yield Notebook(place, "1.2.3", {})
    remove(place.root)


def facts(book):
    return {key.replace("\t", "|"): values for key, values in book.facts()[""].items()}


@pytest.mark.parametrize("cli", clis.defaults())
def test_every_situation_is_well_formed(cli):
    loaded = plan.load(cli)
    for name, situation in loaded.situations.items():
        assert set(situation.record) <= set(TOPICS), name
        steps = [
            s for script in situation.scripts.values() for s in script if not isinstance(s, str)
        ]
        assert {step.do[0] for step in steps if step.do} <= set(loaded.habits.verbs), name


def test_what_varies_by_run_is_replaced_and_dated_names_are_kept(book):
    varying = (
        "call_0a1b2c3d4e5f6a7b at 2027-01-05T19:39:37.120Z took 0.31 s on 127.0.0.1:4711 (1.2.3)"
    )
    assert book.clean(varying) == "<id> at <date> took <time> on 127.0.0.1:<port> (<version>)"
    assert book.clean("context-1m-2025-08-07") == "context-1m-2025-08-07"


def test_the_help_tree_gives_commands_flags_values_and_defaults(book):
    async def execute(words):
        return (0, HELP) if words[0] in ("--help", "removed") else (0, f"Usage: {words[0]}\n")

    asyncio.run(interface.note_help(book, execute, ["secret", "removed"]))
    assert {key: value for key, value in facts(book).items() if key.startswith("command|")} == {
        "command|": ("listed",),
        "command||--mode": ("=quick", "=slow", "default quick", "takes a value"),
        "command||-m": ("=quick", "=slow", "default quick", "takes a value"),
        "command||--quiet": ("deprecated",),
        "command|run": ("listed",),
        "command|go": ("alias of run",),
        "command|stop": ("listed",),
        "command|halt": ("alias of stop",),
        "command|secret": ("hidden",),
    }


def test_one_refused_flag_does_not_hide_the_others_that_share_its_run(book):
    runs = []

    async def execute(words):
        runs.append(words)
        refused = next(word for word in words if word.startswith(("--old", "--zz", "--odd")))
        return 2, "it broke" if refused == "--odd" else f"error: unknown option '{refused}'"

    words = [*(f"--flag-{n}" for n in range(30)), "--old", "--odd"]
    asyncio.run(interface.note_tries(book, execute, plan.Tries(words, packed=True)))
    refused = {key for key, value in facts(book).items() if value != ("accepted",)}
    assert refused == {"accepted||--old", "accepted||--odd"}
    assert len(facts(book)) == len(words) and len(runs) < 15


def test_a_real_cli_shows_the_same_facts_twice(each_cli, pinned):
    name = "exec" if each_cli == "codex" else "print"
    loaded = plan.load(each_cli)
    situation = loaded.situations[name]
    short = plan.Plan(
        loaded.habits, {name: msgspec.structs.replace(situation, runs=situation.runs[:1])}
    )
    (first, prose), (second, _) = (take(pinned(each_cli), short, [name], print) for _ in range(2))
    assert first == second
    observed = first[name]
    assert not (observed.cut or observed.error)
    found = observed.scenes[""]
    assert found["call\tcat a.txt"] == ("ran",) and found["ending"] == ("exit code 0",)
    assert found["context\tfile-content"] == ("tool result",)
    assert {"header", "tool", "event", "log", "prompt"} <= {key.split("\t")[0] for key in found}
    longest = max(prose.values(), key=len)
    assert len(longest) > 1000 and longest[500:560].encode() not in msgspec.json.encode(first)
