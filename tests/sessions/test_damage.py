"""Torn, huge and foreign records never hide the good ones."""

import functools
import io
import json
import tracemalloc
from compression import zstd

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet_runtime import clis, sessions
from clivet_runtime.sessions import Damage, Header, LogError, compressed, files, records
from tests.sessions.homes import LATEST, VERSIONS, lines, outline, prompts, story
from tests.sessions.record import RECORDED


@functools.cache
def recorded(version):
    session = story(sessions.Home(version.partition("-")[0], RECORDED / version))
    return session.cli, lines(session), session.read().events


def parse(cli, data):
    damage = Damage()
    return list(
        clis.get(cli).sessions.format.parse(files._batches(io.BytesIO(data)), Header(), damage)
    ), damage


def said(events):
    """What does not depend on another record."""
    return [(e.kind, e.text) for e in events if e.kind in ("user", "assistant", "tool_call")]


@st.composite
def places(draw):
    cli, log, events = recorded(draw(st.sampled_from(VERSIONS)))
    index = draw(st.integers(0, len(log) - 1))
    return cli, log, events, index, draw(st.integers(1, len(log[index]) - 2))


@settings(max_examples=300)
@given(places())
def test_a_log_cut_at_any_byte_gives_all_before_the_cut_and_says_so(place):
    cli, log, _, index, offset = place
    events, damage = parse(cli, b"".join(log[:index]) + log[index][:offset])
    assert events == parse(cli, b"".join(log[:index]))[0]
    assert damage == Damage(unfinished=1)


@settings(max_examples=300)
@given(places(), st.sampled_from([b"\n", b"", b"\0" * 100]))
def test_a_torn_record_costs_only_itself(place, gap):
    cli, log, _, index, offset = place
    before, after = b"".join(log[:index]), b"".join(log[index + 1 :])
    events, damage = parse(cli, before + log[index][:offset] + gap + after)
    assert outline(events) == outline(parse(cli, before + after)[0])
    assert not damage.whole


@settings(max_examples=300)
@given(places(), st.binary(min_size=1, max_size=4))
def test_corrupt_bytes_spare_what_other_lines_say(place, noise):
    cli, log, whole, index, offset = place
    line = log[index][:offset] + noise + log[index][offset + 1 :]
    events, _ = parse(cli, b"".join([*log[:index], line, *log[index + 1 :]]))
    assert set(said(e for e in whole if e.record != log[index])) <= set(said(events))
    json.dumps([(event.as_dict(), event.raw) for event in events], ensure_ascii=False).encode()


@settings(max_examples=200)
@given(places(), st.data())
def test_a_field_of_any_other_type_never_raises(place, data):
    cli, log, _, index, _ = place
    node = record = json.loads(log[index])
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.booleans())):
            break
        node = node[key]
    node[key] = data.draw(st.sampled_from([None, -(10**30), 1.5, True, "x", [], [[1]], {"a": {}}]))
    line = json.dumps(record).encode() + b"\n"
    events, _ = parse(cli, b"".join([*log[:index], line, *log[index + 1 :]]))
    assert len([event.as_dict() for event in events]) > 30


@pytest.mark.parametrize("block", [1, 700, 5000])
def test_where_blocks_and_batches_end_changes_nothing(session, monkeypatch, block):
    log = lines(session)
    log[len(log) // 2] = log[len(log) // 2][:30]
    session.path.write_bytes(b"".join(log)[:-5])
    expected = session.read()
    for name, value in ("_FIRST_BLOCK_BYTES", block), ("_BLOCK_BYTES", block), ("_BATCH_LINES", 2):
        monkeypatch.setattr(files, name, value)
    assert session.read() == expected
    assert expected.damage == Damage(undecodable=1, unfinished=1)


def test_a_bad_byte_deep_in_a_grok_result_is_counted():
    update = b'{"sessionUpdate":"tool_call_update","status":"completed","rawOutput":{"a":"\xff"}}'
    assert parse("grok", b'{"params":{"update":%s}}\n' % update) == ([], Damage(undecodable=1))


def replace(session, old, new):
    session.path.write_bytes(session.path.read_bytes().replace(old, new))


def test_half_an_emoji_is_read_and_can_be_printed(session):
    replace(session, "😀".encode(), rb"\ud83d")
    transcript = session.read()
    assert transcript.events[0].text == "Please run `echo héllo \ufffd`."
    assert transcript.damage.whole
    json.dumps([event.raw for event in transcript.events], ensure_ascii=False).encode()


def test_a_byte_order_mark_crlf_and_blank_lines_change_nothing(session):
    clean = session.read()
    replace(session, b"\n", b"\r\n\r\n")
    session.path.write_bytes(b"\xef\xbb\xbf" + session.path.read_bytes().rstrip())
    saved = session.read()
    assert (outline(saved.events), saved.header) == (outline(clean.events), clean.header)
    assert saved.damage == Damage()


def test_unknown_and_undecodable_records_are_counted_apart(session):
    clean = outline(session.read().events)
    novel = {"type": "novel", "message": 5, "params": {"update": {"sessionUpdate": "novel"}}}
    novel["payload"] = {"type": "novel", "name": 5}
    novel["params"]["update"]["content"] = 5
    deep = b'{"a":' * 100_000 + b"1" + b"}" * 100_000
    with session.path.open("ab") as log:
        log.write(b"\n".join([json.dumps(novel).encode(), b"[1]", b"\xff", deep, b""]))
    transcript = session.read()
    assert outline(transcript.events) == clean
    assert transcript.damage == Damage(undecodable=3, unknown={"novel": 1})
    assert str(transcript.damage) == "3 undecodable records, 1 unknown record (novel)"


def test_a_line_far_larger_than_the_window_hides_nothing(session):
    huge = "x" * (20 << 20)
    replace(session, b'"Last words."', f'"{huge}"'.encode())
    transcript = session.tail(40)
    assert [len(e.text) for e in transcript.events if e.kind == "assistant"][-1] == len(huge)
    assert prompts(transcript.events)[-1] == "Last"


def test_a_line_past_the_limit_is_skipped_in_bounded_memory(session, monkeypatch):
    for module in (files, records):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 1 << 20)
    clean, log = session.read().events, lines(session)
    at = log.index(clean[0].record)
    session.path.write_bytes(b"".join([*log[:at], b"\0" * (30 << 20), *log[at:]]))
    tracemalloc.start()
    transcript = session.read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outline(transcript.events) == outline(clean)
    assert transcript.damage == Damage(oversized=1)
    assert peak < 10 << 20


def test_a_line_that_is_finished_during_a_read_is_not_taken_for_two(session):
    data, whole = session.path.read_bytes(), session.read().events
    cut = data.index(whole[-1].record) + 20
    session.path.write_bytes(data[:cut])
    reading = files.lines_of([files.Segment(session.path)])
    assert next(line for line in reading if not line.endswith(b"\n")) == data[cut - 20 : cut]
    with session.path.open("ab") as log:
        log.write(data[cut:])
    assert list(reading) == []


def test_content_with_no_recognised_turn_is_an_error(session):
    session.path.write_bytes(b'{"type":"prompt_v2","text":"hello"}\n')
    assert session.read().turns == 0
    with pytest.raises(LogError, match=r"no turn was recognised .* 1 unknown record"):
        session.ending()


@pytest.mark.parametrize("depth", [records.MAX_DEPTH, records.MAX_DEPTH + 1])
def test_the_limit_on_nesting_counts_no_bracket_in_a_text(depth):
    nested = b"[" * (depth - 1) + b'"\\"' + b"[" * depth + b'"' + b"]" * (depth - 1)
    _, damage = parse("codex", b'{"type":"novel","x":%s}\n' % nested)
    assert damage.undecodable == (depth > records.MAX_DEPTH)


@pytest.mark.parametrize("filler", [b"\n", b"x"])
def test_a_compressed_log_is_read_only_up_to_its_limit(tmp_path, filler, monkeypatch):
    monkeypatch.setattr(compressed, "_FREE_BYTES", 1 << 20)
    cli, whole, events = recorded(LATEST["codex"])
    log = tmp_path / "log.jsonl.zst"
    log.write_bytes(zstd.compress(b"".join(whole)) + zstd.compress(filler * (1 << 20)) * 1024)
    transcript = sessions.Session(cli, "log", tmp_path, log).read()
    assert transcript.events == events
    assert (transcript.damage.inflated, transcript.damage.whole) == (1, False)
