"""Files that would run away, mislead, or mean something else once another CLI is installed."""

import os
import re
import sys

import pytest

from clivet import clis, patterns
from clivet.claims.document import InvalidScenario
from clivet.claims.validation import Faults
from clivet.errors import ClivetError
from clivet.scenario.language import bounds, copies, loader, script
from clivet.scenario.language.loader import load
from clivet.scenario.language.templates import render

BASE = """\
claim: x
steps:
  - spawn: {name: child, prompt: "PROMPT"}
  - wait: child
expect:
  - id: asked
    request: {contains: Hello.}
"""


@pytest.fixture
def loaded(tmp_path):
    def loaded(more="", prompt="Hello.", text=BASE):
        path = tmp_path / "s.yaml"
        path.write_text(text.replace("PROMPT", prompt) + more, encoding="utf-8")
        return load(path, "s.yaml")

    return loaded


@pytest.mark.parametrize(
    "template",
    [
        "{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}",
        "{% macro m(n) %}{% if n %}{{ m(n - 1) ~ m(n - 1) }}{% endif %}{% endmacro %}{{ m(60) }}",
        "{% set s = namespace(v=1) %}{% for _ in range(99) %}{% set s.v = s.v ~ s.v %}{% endfor %}",
        "{% set s = namespace(v=1) %}{% for _ in range(99) %}{% set s.v = [s.v] * 2 %}{% endfor %}",
        "{{ 'x' * 10 ** 10 }}",
        "{{ 10 ** 10 * [1] }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'x'.ljust(10 ** 10) }}",
        "{{ ['x'] | map('center', 10 ** 10) | list }}",
        "{{ '%10000000000d' % 1 }}",
        "{{ '%*d' | format(10 ** 10, 1) }}",
        "{{ '{:{}}'.format(1, 10 ** 10) }}",
        "{{ ('x' * 10 ** 6) | replace('x', 'y' * 10 ** 6) }}",
        "{{ ('x' * 10 ** 6).join('y' * 10 ** 6) }}",
        "{{ [1] | slice(10 ** 10) | list }}",
        "{{ lipsum(10 ** 9) }}",
    ],
)
def test_a_template_that_runs_away_is_refused(template, monkeypatch):
    monkeypatch.setattr(bounds, "MAX_STEPS", 5000)
    with pytest.raises(Faults, match=r"it (takes|makes) .*more than"):
        render(template, {}, ())


def test_a_large_template_that_ends_is_filled_in():
    assert len(render("a{{ 'x' * 5_000_000 }}", {}, ())) == 5_000_001
    lines = "{% for n in range(2000) %}{{ '%05d' % n }}{{ loop.length }}\n{% endfor %}"
    assert render(lines, {}, ()).endswith("019992000\n")
    assert render("{{ range(20000) | join(', ') }}", {}, ()).endswith(", 19999")


def test_a_pattern_that_runs_away_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECS", 0.05)
    with pytest.raises(ClivetError, match="ran for over"):
        patterns.search(r"^(a|aa)+$", "a" * 80 + "!")
    with pytest.raises(ValueError, match="counted repeats"):
        patterns.check("((a{999}){999}){999}")
    patterns.check(r"(\d{4}){4}-([a-f]{8}){8}")


@pytest.mark.parametrize("space", ["\t", "\xa0", "\u202f"])
def test_a_wrong_space_anywhere_is_harmless_or_named(loaded, space):
    text = BASE + "vars:\n  word: plum\n"
    sound = loaded(text=text).digest
    runs = [found.span() for found in re.finditer(r" +", text)]
    spoilt = [text[:start] + space * (end - start) + text[end:] for start, end in runs]
    for each in [*spoilt, text.replace("  ", space), text.replace(" ", space)]:
        try:
            assert loaded(text=each).digest == sound, each
        except InvalidScenario as error:
            assert ("tabs" if space == "\t" else "no-break space") in str(error), each


@pytest.mark.parametrize(
    ("prompt", "more", "why"),
    [
        ("/greet Ada", "", "sends a slash command as text"),
        ("Hello.", "  - request: {lacks: []}", "names no text"),
        ("Hello.", "  - file: {path: '*.log', exists: false}", "no such file would ever exist"),
        ("Hello.", "  - request: {body: {a: {b: {lacks: x}}}}", "name an inner field with dots"),
        ("Hello.", "restore: plugin", 'did you mean "plugins"'),
        ("{{ v }}", "clis: [codex, grok]\nvars: {v: {codex: a}}", '"v" has no value for grok'),
    ],
)
def test_what_would_mislead_is_refused(loaded, prompt, more, why):
    with pytest.raises(InvalidScenario, match=why):
        loaded(more, prompt)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_copy_follows_links_or_refuses_them(loaded, tmp_path):
    for folder in ("skills/empty", "common"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "common/a").touch()
    (tmp_path / "skills/linked").symlink_to("../common")
    names = [name for name, _ in copies.entries(tmp_path / "skills")]
    assert names == [".", "empty", "linked", "linked/a"]
    for target, why in (("../skills", "a folder that holds it"), ("gone", "leads nowhere")):
        os.symlink(target, tmp_path / "common/bad")
        with pytest.raises(InvalidScenario, match=why):
            loaded("files: {x: {from: skills}}")
        (tmp_path / "common/bad").unlink()


def meaning(scenario, cli):
    (only,) = scenario.ready_for(cli)
    return only.obstacle or {name: source.data for name, source in only.variables.items()}


def test_a_cli_takes_its_own_value_or_the_default_or_is_not_run(loaded):
    for written in ("{v: {codex: a, default: b}}", "{codex: {v: a}, default: {v: b}}"):
        scenario = loaded(f"vars: {written}", "{{ v }}")
        assert (meaning(scenario, "codex"), meaning(scenario, "grok")) == ({"v": "a"}, {"v": "b"})
    assert '"v" has no value for grok' in meaning(
        loaded("vars: {v: {codex: a}}", "{{ v }}"), "grok"
    )
    assert meaning(loaded("vars: {v: {codex: a}}"), "grok") == {}


THREE = "{claude: a, codex: b, grok: c}"


@pytest.mark.parametrize(
    ("more", "prompt", "on_it"),
    [
        (f"vars: {{v: {THREE}}}", "{{ v }}", '"v" has no value for tau'),
        (f"env: {{V: {THREE}}}", "Hello.", '"V" has no value for tau'),
        ("vars: {v: 1}\ncontrols: {clis: grok, set: {v: 2}, breaks: asked}", "a", "no control is"),
        ("vars: {tau: {r: 1}, v: {tau: 6}}", "{{ tau.r }}{{ v.tau }}", "'tau': {'r': '1'}"),
        ("vars: {v: {claude: a, default: b, tau: c}}", "{{ v }}", "{'v': 'c'}"),
    ],
)
def test_a_further_cli_changes_nothing_for_the_others(loaded, monkeypatch, more, prompt, on_it):
    before, usual, installed = loaded(more, prompt), clis.defaults(), (*clis.names(), "tau")
    for module in (clis, script, sys.modules["clivet.claims.claim"]):
        monkeypatch.setattr(module, "names", lambda: installed)
    for module in (script, loader):
        monkeypatch.setattr(module, "defaults", lambda: usual)
    after = loaded(more, prompt)
    assert [meaning(after, cli) for cli in usual] == [meaning(before, cli) for cli in usual]
    assert after.digest == before.digest
    assert on_it in str(meaning(after, "tau"))
