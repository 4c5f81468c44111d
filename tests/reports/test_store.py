import codecs
import json
import os
import shutil
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet_reports import store
from clivet_reports.assemble import Observation, Target, assemble
from clivet_reports.errors import ReportError
from clivet_reports.missing import Settled
from clivet_reports.shapes import shapes_of
from clivet_reports.text import normalise
from tests.reports.made import record, result, saved

TARGET = Target(cli="codex", version="1.0.0", platform="linux-x64", mode="scripted")
SMALLEST = {
    "format": 1,
    "cli": "codex",
    "version": "1.0.0",
    "platform": "linux-x64",
    "mode": "scripted",
    "results": [{"id": "steer", "via": "bare", "outcome": "holds"}],
}


def settled_by(records):
    return Settled.of(records, [TARGET])


def test_a_record_reads_back_as_written(tmp_path):
    written = record("1.0.0", shapes=shapes_of("log", [("user", {"text": "hi"})]))
    assert store.load(saved(tmp_path, written)) == [written]


def test_real_records_of_format_1_open_whole():
    folder = Path(__file__).with_name("stored") / "format-1"
    written = [json.loads(path.read_bytes()) for path in sorted(folder.iterdir())]
    assert [one["cli"] for one in written] == ["claude", "codex", "grok"]
    loaded = sorted(store.load(folder), key=lambda one: one.cli)
    assert json.loads(msgspec.json.encode(loaded)) == written


def test_surveys_are_passed_over_in_a_store_and_in_one_copied_into_it(tmp_path):
    top = saved(tmp_path / "surveys" / "evidence", record("1.0.0"))
    for folder in (top / "surveys", top / "merged" / "surveys"):
        folder.mkdir(parents=True)
        (folder / "one.json").write_text("{}")
    assert len(store.load(top)) == 1


def test_copies_count_once_whatever_their_line_ends(tmp_path):
    path = store.write(tmp_path, record("1.0.0"))
    shutil.copytree(tmp_path, tmp_path / "merged")
    (tmp_path / "COPY.JSON").write_bytes(
        codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n")
    )
    assert len(store.load(tmp_path)) == 1


def test_a_version_cannot_steer_the_file_out_of_the_store(tmp_path):
    assert store.write(tmp_path, record("../../1")).parent == tmp_path


def test_a_lone_surrogate_in_someone_elses_record_is_replaced(tmp_path):
    results = [SMALLEST["results"][0] | {"claim": "half \ud83d"}]
    (tmp_path / "a.json").write_text(json.dumps(SMALLEST | {"results": results}), encoding="utf-8")
    assert store.load(tmp_path)[0].results[0].claim == "half \ufffd"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (json.dumps(SMALLEST).encode()[:-9], "damaged"),
        (b'{"cli": "\xff"}', "damaged"),
        (b"[]", "damaged"),
        (b'{"x":' + b"[" * 100_000, "damaged"),
        (SMALLEST | {"mode": "dreamt"}, r"damaged.*\$\.mode"),
        (SMALLEST | {"results": [SMALLEST["results"][0] | {"shapes": [0]}]}, "names a shape"),
        (SMALLEST | {"results": [SMALLEST["results"][0] | {"held": 2}]}, "more often than it ran"),
        (SMALLEST | {"date": "2030-01-01T23:00:00-04:00"}, r"damaged.*\$\.date"),
        (SMALLEST | {"format": 3}, "format 3 is newer"),
        ({"format": 3, "everything": "else"}, "format 3 is newer"),
    ],
    ids=range(11),
)
def test_every_unusable_record_is_named(tmp_path, content, cause):
    for name in ("one.json", "two.json"):
        (tmp_path / name).write_bytes(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )
    with pytest.raises(ReportError, match=rf"one\.json: .*{cause}.*\n.*two\.json"):
        store.load(tmp_path)


def test_a_record_is_invisible_until_it_is_whole(tmp_path, monkeypatch):
    def stop_while_writing(_descriptor):
        assert store.load(tmp_path) == []
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", stop_while_writing)
    with pytest.raises(KeyboardInterrupt):
        store.write(tmp_path, record("1.0.0"))
    assert list(tmp_path.iterdir()) == []


@settings(max_examples=15)
@given(st.permutations("abcd"))
def test_the_order_in_which_cells_finish_leaves_no_mark(order):
    def assembled(names):
        cells = [
            Observation(target=TARGET, result=result(name), shapes=shapes_of("log", [(name, {})]))
            for name in names
        ]
        [made] = assemble(cells, "0.1.0")
        return made.results, made.shapes

    assert assembled(order) == assembled("abcd")


@pytest.mark.parametrize(
    ("outcome", "settled"),
    {
        "holds": True,
        "fails": True,
        "flaky": True,
        "unproven": False,
        "error": False,
        "not-run": False,
    }.items(),
)
def test_only_a_verdict_settles_a_cell(outcome, settled):
    records = [record("1.0.0", result(outcome=outcome))]
    assert settled_by(records).has(TARGET, "steer", "dispatch", "first") is settled


def test_another_digest_route_or_setting_settles_nothing():
    assert not settled_by([record("1.0.0")]).has(TARGET, "steer", "dispatch", "second")
    assert not settled_by([record("1.0.0")]).has(TARGET, "steer", "terminal", "first")
    assert not settled_by([record("1.0.0", mode="live")]).has(TARGET, "steer", "dispatch", "first")


def test_undoing_an_edit_needs_a_run_because_the_page_shows_the_old_result_as_stale():
    records = [record("1.0.0"), record("2.0.0", result(digest="second"))]
    assert not settled_by(records).has(TARGET, "steer", "dispatch", "first")


def test_shapes_hold_no_values_and_no_keys_that_are_data():
    value = {
        "usage": {"/home/me": 1, "toolu_01AbC9x7": 2.5},
        "env": {"MY_KEY": "k"},
        "rows": [None, "a"],
    }
    [shape] = shapes_of("log", [("turn", value)])
    assert shape.fields == (
        "env:object",
        "rows:array",
        "rows[]:null",
        "rows[]:string",
        "usage.*:number",
        "usage:object",
    )


def test_kept_text_is_short_and_the_same_in_every_run():
    assert normalise("cat\n  ~/x tok-12ab") == "cat\n  ~/x <token>"
    assert normalise("cat ~/long/path", limit=10) == "cat ~/lon…"
