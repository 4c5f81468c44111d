"""From two stored surveys to a report. No CLI runs."""

import json
import lzma
import random

from clivet import builds
from clivet_reports import surveys
from clivet_reports.surveys import layout, prose, survey, text
from clivet_reports.surveys.survey import Observed, Survey
from clivet_reports.surveys.topics import TOPICS
from tests.scenario.project import Project


def seen(facts=None, **fields):
    """Facts are written `topic|path|path`, each with one value or several."""
    keyed = {
        key.replace("|", "\t"): (value,) if isinstance(value, str) else tuple(value)
        for key, value in ({"ending": "exit code 0"} | (facts or {})).items()
    }
    return Observed(**{"about": "a turn", "digest": "d", "scenes": {"": keyed}} | fields)


def made(version, **situations):
    platform = builds.platform_tag()
    return Survey(
        cli="codex", version=version, platform=platform, sha256="", date="", situations=situations
    )


def report(old, new, texts=None, lines=80):
    return text.as_text(layout.lay_out(surveys.compare(old, new, texts), lines)).splitlines()


def saved(evidence, before, after):
    survey.write(evidence, made("1.0.0", turn=seen(before)))
    survey.write(evidence, made("2.0.0", turn=seen(after)))


def test_breakage_comes_first_and_reads_from_before_to_after():
    old = {"accepted|exec|--full-auto": "accepted", "feature|a": ["stable", "false"]}
    new = {"accepted|exec|--full-auto": "refused: no", "feature|a": ["beta", "false"]}
    lines = report(made("1", turn=seen(old)), made("2", turn=seen(new | {"command|new": "listed"})))
    assert [line if line[0] != " " else line[9:] for line in lines[:-1]] == [
        "codex 1 → 2: 3 findings (1 likely breakage) in 1 situation",
        "Likely breakage",
        "No longer accepted: exec --full-auto: accepted → refused: no  [turn]",
        "Changed",
        "Features at another stage: a: stable → beta  [turn]",
        "New",
        "New command or flag: new  [turn]",
    ]


def test_one_cause_is_one_finding_however_many_situations_and_fields_show_it():
    kept = {"event|init": "object", "event|init|tools": ["list", "Bash"]}
    old = kept | {"tool|Grep": "function", "tool|Grep|pattern": "string"}
    old["event|init|tools"] = ["list", "Bash", "Grep"]
    found = surveys.compare(
        made("1", a=seen(old), b=seen(old)), made("2", a=seen(kept), b=seen(kept))
    )
    [finding] = found.findings
    assert ([item.subject for item in finding.items], finding.situations) == (["Grep"], ["a", "b"])


def test_a_tool_that_moves_into_a_namespace_is_one_change():
    old = {"tool|mcp__probe__ping": "function", "tool|wait": "function"}
    new = {"tool|mcp__probe__.ping": "function", "tool|agents.long_wait": "function"}
    assert [line[9:] for line in report(made("1", a=seen(old)), made("2", a=seen(new)))[2:4]] == [
        "Tools no longer offered: wait  [a]",
        "Tools renamed or moved: mcp__probe__ping → mcp__probe__.ping  [a]",
    ]


def test_what_is_added_despite_an_opt_out_is_likely_breakage():
    old, new = ({"header|beta": values} for values in (["a"], ["a", "b"]))
    pair = (
        made(v, quiet=seen(f, opt_out=True, about="NO_BETAS=1"))
        for v, f in (("1", old), ("2", new))
    )
    assert "beta: +b (also with NO_BETAS=1)" in report(*pair)[2]


def test_a_run_that_dies_is_told_once_and_hides_nothing_in_silence():
    whole = seen({"tool|Bash": "function", "hook|user|Stop": "once"})
    dead = seen({"ending": "exit code 1"}, cut="ended without asking the model", words="bad key")
    lines = report(made("1", turn=whole), made("2", turn=dead))
    assert "exit code 0 → exit code 1" in lines[2] and "bad key" in lines[3]
    assert lines[4] == "Not compared: turn (2 ended without asking the model)"
    assert "Bash" not in "".join(lines)


def test_runs_that_die_of_different_causes_are_each_told():
    def dead(words):
        return seen({"ending": "exit code 1"}, cut="ended without asking the model", words=words)

    old = made("1", a=seen(), b=seen(), c=seen())
    new = made("2", a=dead("bad key"), b=dead("bad key"), c=dead("bad schema"))
    told = "\n".join(report(old, new))
    assert (told.count("bad key"), told.count("bad schema")) == (1, 1)


def test_a_situation_that_could_not_run_is_never_no_change(clivet, evidence):
    survey.write(evidence, made("1.0.0", a=seen(), b=seen(), c=seen()))
    survey.write(evidence, made("2.0.0", a=seen(error="no git"), b=seen(digest="other")))
    code, output, _ = clivet("diff")
    assert code == 1
    assert output.splitlines()[1:] == [
        "Not compared: a (could not run on 2.0.0: no git)",
        "Not compared: b (defined differently in the two surveys)",
        "Not compared: c (not surveyed on 2.0.0)",
    ]


def random_facts(chance):
    topics = [topic for topic in TOPICS if topic not in ("size", "length", "parameter")]
    return {
        "|".join([chance.choice(topics), *(f"n{chance.randrange(9)}" for _ in range(depth))]): [
            chance.choice(["a", "b" * 300, "\x1b[2J\n", "ran", "refused: x"])
        ]
        for depth in chance.choices([1, 2, 3], k=chance.randrange(600))
    }


def test_any_two_surveys_fit_in_80_safe_lines_and_none_differs_from_itself():
    chance = random.Random(18)
    for _ in range(20):
        old, new = (made(v, a=seen(random_facts(chance)), b=seen(cut=v)) for v in "12")
        lines = report(old, new)
        assert len(lines) <= 80 and "\x1b" not in "".join(lines)
        found = surveys.compare(old, new).findings
        assert len({finding.id for finding in found}) == len(found)
        shown = [finding for finding in found if f" {finding.id} " in "".join(lines)]
        assert shown == found[: len(shown)]
        assert surveys.compare(new, new).findings == []


def test_prose_is_shown_from_the_cache_and_never_stored(clivet, evidence, tmp_path, monkeypatch):
    monkeypatch.setenv("CLIVET_CACHE", str(tmp_path / "cache"))
    saved(
        evidence,
        *({"prompt|system": survey.prose_value(c * 12, n)} for c, n in (("a", 9), ("b", 20))),
    )
    assert "system: 9 → 20 characters" in clivet("diff", "--all")[1]
    prose.add(tmp_path / "cache", "codex", "1.0.0", {"a" * 12: "Be kind. Be brief."})
    prose.add(tmp_path / "cache", "codex", "2.0.0", {"b" * 12: "Be kind. Be long."})
    lines = [line.strip() for line in clivet("diff", "--all")[1].splitlines()]
    assert lines[4:6] == ["- Be brief.", "+ Be long."]
    page = surveys.history_page(surveys.load(evidence))
    assert "### codex 1.0.0 → 2.0.0" in page and "Be " not in page


def test_a_source_that_names_likely_breakage_fails(clivet, evidence, tmp_path):
    saved(
        evidence,
        {"accepted|exec|--full-auto": "accepted"},
        {"accepted|exec|--full-auto": "refused"},
    )
    (tmp_path / "src/node_modules").mkdir(parents=True)
    (tmp_path / "src/node_modules/other.js").write_text("--full-auto")
    (tmp_path / "src/run.sh").write_text("codex exec --full-automatic\n")
    assert clivet("diff", "--in", "src")[0] == 0
    (tmp_path / "src/run.sh").write_bytes(b"\xef\xbb\xbf# \xff\r\ncodex exec --full-auto\r\n")
    code, output, _ = clivet("diff", "--in", "src")
    assert code == 1 and "in your source: src/run.sh:2: --full-auto\n" in output
    assert clivet("diff", "--in", "nowhere")[0] == 2


def test_a_finding_is_shown_by_its_id_in_every_format(clivet, evidence):
    saved(evidence, {"tool|<b>|x|": "function", "hook|user|Stop": "once"}, {})
    [diff] = json.loads(
        clivet("diff", "codex", "1.0.0", "2.0.0", "--no-run", "--format", "json")[1]
    )
    first = diff["survey"]["findings"][0]
    assert diff["verdicts"] == [] and first["title"] == "Hooks no longer fire"
    code, output, _ = clivet(*first["again"].split()[1:], "--no-run")
    assert code == 0 and "user: Stop" in output and "<b>" not in output
    assert "&lt;b&gt;" in clivet("diff", "--format", "md")[1]
    assert clivet("diff", "--show", "000000")[0] == 2


def test_a_damaged_or_newer_survey_is_named(clivet, evidence):
    saved(evidence, {}, {})
    path = survey.path_of(evidence, "codex", "2.0.0", builds.platform_tag())
    for content, words in (
        (b"junk", "damaged survey"),
        (lzma.compress(b'{"format":9}'), "upgrade"),
    ):
        path.write_bytes(content)
        code, _, errors = clivet("diff")
        assert code == 2 and path.name in errors and words in errors


def test_a_version_that_is_too_old_is_refused_before_anything_is_fetched(clivet):
    code, _, errors = clivet("diff", "codex", "0.177.4", "0.119.0")
    assert (code, errors) == (
        2,
        "clivet: codex 0.119.0 is too old to survey; the oldest version is 0.120.0\n",
    )


def test_a_scenario_is_not_run_on_a_version_that_is_too_old(tmp_path):
    words = ("clivet", "run", "scenarios/lifecycle/steer.yaml", "--cli", "codex@0.128.0")
    code, output = Project(tmp_path).run(*words)
    assert code == 5 and "needs codex 0.135.0 or later" in output
