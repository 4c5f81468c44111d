"""Which situations the commands play. What is played is made up here, and no CLI runs."""

import json
from pathlib import Path

import pytest

from clivet import builds
from clivet.survey import keeping, plan
from clivet_reports.surveys import survey
from tests.survey.test_report import seen

VERSIONS = tuple(f"0.150.{n}" for n in range(9))


@pytest.fixture
def played(monkeypatch, tmp_path):
    """Each version and the situations that it played. From 0.150.6 on, a flag is refused."""
    log = []

    def take(build, wanted, names, progress):
        log.append((build.version, list(names)))
        flags = {"accepted|exec|--old": "accepted" if build.version < "0.150.6" else "refused: no"}
        found = {n: seen(flags if n == "flags" else {}, digest=wanted.digest(n)) for n in names}
        return found, {}

    def fetch(spec):
        return builds.Build(spec.cli, spec.version, Path("codex"), "0" * 64, Path("cached"))

    monkeypatch.setenv("CLIVET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(keeping, "take", take)
    monkeypatch.setattr(builds, "fetch", fetch)
    monkeypatch.setattr(builds, "published", lambda cli: VERSIONS)
    return log


def test_only_what_the_evidence_lacks_is_played(clivet, evidence, played):
    every = list(plan.load("codex").situations)
    assert clivet("survey", "codex", "--last", "1")[0] == 0
    path = survey.path_of(evidence, "codex", "0.150.8", builds.platform_tag())
    kept = survey.read(path)
    kept.situations["exec"].digest, kept.situations["help"].error = "older", "no shell"
    survey.write(evidence, kept)
    for _ in range(2):
        assert "--old: accepted → refused: no" in clivet("diff", "codex", "0.150.0", "0.150.8")[1]
    assert played == [("0.150.8", every), ("0.150.0", every), ("0.150.8", ["exec", "help"])]


def test_bisect_plays_only_the_situation_of_a_finding(clivet, played):
    [diff] = json.loads(clivet("diff", "codex", "0.150.0", "0.150.8", "--format", "json")[1])
    [finding] = diff["survey"]["findings"]
    played.clear()
    ends = ("--cli", "codex", "--good", "0.150.0", "--bad", "0.150.8")
    code, output, _ = clivet("bisect", finding["id"], *ends)
    assert code == 0
    assert output.endswith("first changed: codex 0.150.6 (last as before: 0.150.5)\n")
    assert {tuple(names) for _, names in played} == {("flags",)}
    assert clivet("bisect", "000000", *ends)[0] == 2
