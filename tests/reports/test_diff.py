import json

from clivet_reports.shapes import shapes_of, tool_shapes
from tests.reports.made import HOSTILE, record, result, saved

OLD = shapes_of("log", [("user_message", {}), ("turn", {"id": 1, "cost": {"usd": 1}})])
NEW = shapes_of("log", [("item", {"a": 1}), ("turn", {"id": "1", "usage": [{"in": 1}]})])


def test_verdicts_come_first_then_fields_then_tools(clivet, evidence):
    saved(
        evidence,
        record("1.0.0", shapes=OLD + tool_shapes(["read", "shell"])),
        record(
            "2.0.0",
            result(outcome="fails", reason="no file"),
            shapes=NEW + tool_shapes(["read", "exec"]),
        ),
    )
    assert clivet("diff", "--no-run", "codex", "1.0.0", "2.0.0")[1].splitlines() == [
        "codex 1.0.0 -> 2.0.0, over 1 claim that both ran",
        "",
        "Verdicts",
        "  steer: holds -> fails  (via dispatch, scripted, linux-x64)",
        "    no file",
        "",
        "Log records",
        "  new      item",
        "  gone     user_message",
        "  gone     cost: object, in turn",
        "  retyped  id: number -> string, in turn",
        "  new      usage: array, in turn",
        "",
        "Tools offered",
        "  new      exec",
        "  gone     shell",
    ]
    assert (
        clivet("diff")
        == clivet("diff", "Codex", "1.0.0")
        == clivet("diff", "--no-run", "codex", "1.0.0", "latest")
        == clivet("diff", "--no-run", "codex", "1.0.0", "2.0.0")
    )


def test_a_field_that_many_kinds_gained_is_one_change(clivet, evidence):
    for version, fields in (("1.0.0", {}), ("2.0.0", {"ordinal": 1})):
        saved(evidence, record(version, shapes=shapes_of("log", [(k, fields) for k in "abcde"])))
    assert clivet("diff")[1].endswith(
        "records\n  new      ordinal: number, in a, b, c and 2 more\n"
    )


def test_the_same_version_twice_is_empty(clivet, evidence):
    saved(evidence, record("1.0.0", shapes=OLD), record("1.0.0", shapes=NEW))
    assert clivet("diff", "--no-run", "codex", "1.0.0", "1.0.0")[1].endswith("\nNo differences.\n")


def test_what_only_one_version_ran_changes_nothing(clivet, evidence):
    saved(
        evidence,
        record("1.0.0", result("both"), result("edited"), result("crashed"), shapes=OLD),
        record("2.0.0", result("both", "unproven"), result("crashed", "error"), shapes=OLD),
        record("2.0.0", result("added"), result("edited", "fails", digest="second"), shapes=NEW),
        record("2.0.0", result("both", "fails"), shapes=NEW, mode="live"),
    )
    [diff] = json.loads(
        clivet("diff", "--no-run", "codex", "1.0.0", "2.0.0", "--format", "json")[1]
    )
    assert diff["verdicts"] == diff["log"] == []
    assert diff["not_compared"] == ["added", "crashed", "edited"]


def test_a_version_with_no_evidence_names_the_run_that_makes_it(clivet, evidence):
    saved(evidence, record("1.0.0"))
    code, _, errors = clivet("diff", "--no-run", "codex", "1.0.0", "2.0.0")
    assert code == 2 and "clivet run --cli codex@1.0.0 --cli codex@2.0.0" in errors


def test_hostile_text_neither_drives_the_terminal_nor_becomes_markup(clivet, evidence):
    saved(
        evidence,
        record("1.0.0"),
        record("2.0.0", result(outcome="fails", reason=HOSTILE), shapes=tool_shapes([HOSTILE])),
    )
    assert "\x1b" not in clivet("diff")[1]
    assert clivet("diff", "--format", "md")[1].count("a \\| b \\`c\\` &lt;script&gt;") == 2
