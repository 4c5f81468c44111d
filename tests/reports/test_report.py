import codecs
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from clivet_reports.page import without_report
from clivet_reports.summary import append_job_summary
from clivet_reports.surveys import survey
from tests.reports.made import HOSTILE, record, result, saved
from tests.reports.pages import SURVEYS

SHOWN = "a | b `c` <script>document.title=1</script> </script><!-- [x](y) *z* \\ \ufffd \ufffd[2J ."
NOTE = """\
id: campaign
claim: A campaign can change the default model.
cli: grok
versions: 0.170
outcome: holds
basis: docs
date: 2030-01-01
reference: The page on models.
"""


def texts(markdown):
    """The plain text of each cell or paragraph, as a renderer reads it."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    return [c.content for token in tokens for c in token.children or () if c.type == "text"]


def test_the_page_gives_scope_ranges_limits_and_causes(clivet, evidence):
    broken = result(outcome="fails", known="The steer opens a turn.", limits="One tool only.")
    saved(evidence, *(record(f"0.{n}.0") for n in (8, 9, 10, 11)), record("0.15.0", broken))
    code, page, _ = clivet("report")
    assert code == 0
    assert (
        "| linux-x64 | scripted | codex | 5 versions from 0.8.0 to 0.15.0 "
        "| 1 of 1 claims, via dispatch | 2030-01-02 |"
    ) in page
    assert (
        "<br>*Limits:* One tool only. | scenario, scripted, via dispatch "
        "| ✓ **holds** on 4 versions from 0.8.0 to 0.11.0"
        "<br>*changed after 0.11.0, by 0.15.0*<br>✗ **fails** on 0.15.0 |"
    ) in page
    assert "- **steer** fails on codex: The steer opens a turn." in page


def test_stale_and_unverified_claims_are_shown_as_such(clivet, evidence):
    unrun = result("obeyed", "not-run", reason="it needs a live model")
    edited = result(outcome="unproven", digest="second")
    page = clivet(
        "report", "--evidence", saved(evidence, record("1.0.0"), record("2.0.0", edited, unrun))
    )[1]
    assert "*stale:* holds on 1.0.0<br>*unproven* on 2.0.0" in page
    assert "0 of 2 claims" in page
    assert "was not run on codex: it needs a live model" in page
    assert page.partition("## Not verified")[2].count("\n- ") == 2


def test_a_custom_endpoint_is_no_vendor_run(clivet, evidence):
    saved(
        evidence,
        record("1.0.0"),
        record("1.0.0", result(outcome="fails"), mode="live", endpoint="custom"),
    )
    page = clivet("report")[1]
    assert "| scenario, scripted, via dispatch | ✓ **holds** on 1.0.0 |" in page
    assert "| scenario, live (custom endpoint), via dispatch | ✗ **fails** on 1.0.0 |" in page
    assert "No run against a vendor's live model" in page
    saved(evidence, record("1.0.0", mode="live"))
    assert "No run against a vendor's live model" not in clivet("report")[1]


def test_hostile_text_stays_text_in_markdown_json_and_the_job_summary(
    clivet, evidence, monkeypatch
):
    hostile = record("1.0.0", result(outcome="fails", claim=HOSTILE, reason=HOSTILE))
    saved(evidence, hostile)
    assert SHOWN in texts(clivet("report")[1])
    [claim] = json.loads(clivet("report", "--format", "json")[1])["claims"]
    assert claim["claim"] == HOSTILE.replace("\ud83d", "\ufffd")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    append_job_summary([hostile])
    assert SHOWN in texts(Path("summary.md").read_text(encoding="utf-8"))


def test_github_finds_no_mention_issue_address_or_emoji_in_a_text(clivet, evidence):
    said = "@¦me _@¦org/team fixes #¦1 a/b#¦2 gh-¦3 https:¦//www¦.a.example :¦tada: codex@1.0 C#"
    claim = said.replace("¦", "")
    saved(evidence, record("1.0.0", result(claim=claim)))
    saved(evidence, record("2.0.0", result(claim=claim, outcome="fails")))
    for page in (clivet("report")[1], clivet("diff", "--format", "md")[1]):
        assert said.replace("¦", "\u200b") in texts(page)


def test_the_job_summary_lists_only_surprises(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    append_job_summary(
        [record("1.0.0", result("a"), result("b", "fails", known="Old."), result("c", "error"))]
    )
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert "| codex 1.0.0 | linux-x64 | scripted | 1 | 1 | 0 | 0 | 1 | 0 | 0 |" in summary
    assert "c via dispatch" in summary and "b via dispatch" not in summary


@pytest.mark.parametrize("name", ["page.md", "page.html", "page.json"])
def test_check_fails_exactly_when_the_page_is_out_of_date(clivet, evidence, name):
    saved(evidence, record("1.0.0"))
    assert clivet("report", "--out", name, "--check")[0] == 1
    assert not Path(name).exists()
    assert clivet("report", "--out", name)[0] == 0
    assert clivet("report", "--out", name, "--check")[0] == 0
    Path(name).write_bytes(Path(name).read_bytes().replace(b"\n", b"\r\n"))
    assert clivet("report", "--out", name, "--check")[0] == 0
    saved(evidence, record("2.0.0"))
    assert clivet("report", "--out", name, "--check")[0] == 1


def test_only_the_marked_part_of_a_file_changes(clivet, evidence):
    saved(evidence, record("1.0.0", result(claim="<!-- clivet:end -->")))
    head = codecs.BOM_UTF8 + b"# Mine\r\n<!-- clivet:begin -->\r\n"
    tail = b"<!--CLIVET:END--> \r\ncaf\xe9"
    Path("README.md").write_bytes(head + b"outdated\r\n" + tail)
    for _ in range(2):
        assert clivet("report", "--out", "README.md")[0] == 0
    written = Path("README.md").read_bytes()
    assert written.startswith(head) and written.endswith(tail)
    assert b"outdated" not in written and written.count(b"\n") == written.count(b"\r\n")


@pytest.mark.parametrize("text", ["# Mine\n", "<!-- clivet:end -->\n<!-- clivet:begin -->\n"])
def test_a_file_without_usable_markers_is_left_alone(clivet, evidence, text):
    saved(evidence, record("1.0.0"))
    Path("README.md").write_text(text, encoding="utf-8")
    code, _, errors = clivet("report", "--out", "README.md")
    assert code == 2 and "<!-- clivet:begin -->" in errors
    assert Path("README.md").read_text(encoding="utf-8") == text


def test_a_damaged_record_leaves_the_page_as_it_was(clivet, evidence):
    clivet("report", "--evidence", saved(evidence, record("1.0.0")), "--out", "page.md")
    before = Path("page.md").read_bytes()
    (saved(evidence, record("2.0.0")) / "cut.json").write_bytes(b'{"format": 1, "cl')
    code, _, errors = clivet("report", "--out", "page.md")
    assert code == 2 and "cut.json: damaged record" in errors
    assert Path("page.md").read_bytes() == before


def test_an_empty_store_is_refused(clivet):
    code, _, errors = clivet("report")
    assert code == 2 and "holds no evidence" in errors


def write_note(evidence, content):
    saved(evidence, record("1.0.0"))
    (evidence.parent / "notes").mkdir()
    (evidence.parent / "notes" / "a.YML").write_bytes(content)


def test_a_note_is_labelled_and_keeps_its_version_as_typed(clivet, evidence):
    write_note(
        evidence, codecs.BOM_UTF8 + NOTE.replace("\n", "\r\n").replace("docs", "Docs").encode()
    )
    page = clivet("report")[1]
    assert "| docs note of 2030-01-01, not a run |  | holds on 0.170 |" in page
    assert "rests on: The page on models." in page


def test_an_unverified_note_verifies_nothing(clivet, evidence):
    write_note(evidence, NOTE.replace("holds", "unverified").replace("versions", "limits").encode())
    page = clivet("report")[1]
    assert "|  | unverified |" in page and "to check: The page on models." in page
    assert "- **campaign**" in page.partition("## Not verified")[2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (NOTE.replace("date:", "data:"), "unknown field `data`"),
        (NOTE.replace("docs", "rumour"), "rumour"),
        (NOTE.replace("grok", "grok."), "$[0].cli"),
        (NOTE.replace("versions", "limits"), "needs `versions`"),
        (NOTE + "outcome: fails\n", "given twice"),
        ("id: [", "line 1"),
        ("[" * 600, "nested too deeply"),
        ("#" * (2 << 20), "over 1 MiB"),
    ],
    ids=range(8),
)
def test_a_broken_note_is_named(clivet, evidence, text, cause):
    write_note(evidence, text.encode())
    code, _, errors = clivet("report")
    assert code == 2 and "a.YML" in errors and cause in errors


def test_a_template_can_replace_one_block(clivet, evidence):
    saved(evidence, record("1.0.0"))
    mine = Path("report.md.j2")
    mine.write_text(
        '{% extends "clivet/report.md.j2" %}{% block scope %}Ours{% endblock %}', "utf-8-sig"
    )
    page = clivet("report", "--templates", ".")[1]
    assert page.startswith("Ours") and "**steer**" in page
    mine.write_text("\n{% if %}", encoding="utf-8")
    assert "report.md.j2:2:" in clivet("report", "--templates", ".")[2]
    mine.write_text("{{ report.claims + 1 }}", encoding="utf-8")
    assert "template report.md.j2: can only concatenate" in clivet("report", "--templates", ".")[2]


def test_the_badge_and_the_short_block_count_what_was_not_verified(clivet, evidence):
    saved(
        evidence,
        record("0.9.0"),
        record("1.0.0", result(), result("b", "error")),
        record("1.0.0", result(outcome="fails"), platform="win32-x64"),
        record("2.0.0", result(outcome="fails"), cli="<x\x01>"),
    )
    Path("README.md").write_text("Mine\n<!-- clivet:begin -->\n<!-- clivet:end -->\n", "utf-8")
    assert clivet("report", "--format", "short", "--out", "README.md")[0] == 0
    assert (
        "- Tested with **codex 1.0.0** (linux-x64, scripted model, 2030-01-02): "
        "1 of 2 hold, 1 with an error. Also run on 0.9.0.\n"
    ) in Path("README.md").read_text("utf-8")
    assert clivet("report", "--out", "badge.svg")[0] == 0
    fields = [each.text for each in ElementTree.parse("badge.svg").iterfind(".//{*}text")]
    assert fields == ["tested with", "<x\ufffd> 2.0.0 ✗ 0/1", "codex 1.0.0 ? 1/2"]


@pytest.mark.parametrize("name", ["page.md", "page.html", "page.json", "badge.svg"])
def test_what_a_report_wrote_can_be_told_from_the_rest_of_a_project(clivet, evidence, name):
    left = set()
    for version in ("1.0.0", "2.0.0"):
        clivet("report", "--evidence", saved(evidence, record(version)), "--out", name)
        left.add(without_report(Path(name).read_bytes()))
    assert len(left) == 1
    assert without_report(b"<!-- mine -->") == b"<!-- mine -->"


def test_surveys_alone_give_a_page_and_a_list_of_changes(clivet, evidence):
    assert "holds no survey" in clivet("report", "--changes")[2]
    for each in SURVEYS:
        survey.write(evidence, each)
    assert "Lost" in clivet("report", "--changes")[1]
    assert clivet("report", "--changes", "--format", "html")[0] == 2
    data = json.loads(clivet("report", "--format", "json")[1])
    assert data["clis"] == {"codex": ["0.36.0", "0.37.0", "0.38.0", "0.39.0"]}
    assert [release["after"] for release in data["releases"]] == ["0.37.0", "0.38.0", "0.39.0"]
