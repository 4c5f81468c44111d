"""One contract for every reader, on logs that real versions wrote."""

import json
from compression import zstd
from itertools import accumulate

import pytest

from clivet_runtime import sessions
from clivet_runtime.sessions.catalogue import Catalogue, open_log
from tests.sessions.homes import LATEST, VERSIONS, copy_home, fork, lines, prompts, story
from tests.sessions.record import RECORDED


@pytest.fixture(params=VERSIONS)
def recorded(request):
    return story(sessions.Home(request.param.partition("-")[0], RECORDED / request.param))


@pytest.fixture
def codex(tmp_path):
    return copy_home(LATEST["codex"], tmp_path / "home")


def of_kind(session, kind):
    return [event for event in session.read().events if event.kind == kind]


def compress(path, keep=False):
    packed = path.with_name(f"{path.name}.zst")
    packed.write_bytes(zstd.compress(path.read_bytes()))
    if not keep:
        path.unlink()
    return packed


def test_user_events_are_what_was_sent_and_nothing_else(recorded):
    assert [(event.turn, event.text) for event in of_kind(recorded, "user")] == [
        (1, "Please run `echo héllo 😀`."),
        (2, "Please run `exit 3`."),
        (3, "Please run `head -n 1 /lab/gates/0-steer`."),
        (3, "One more thing"),
        (4, "Please run `head -n 1 /lab/gates/1-stop`."),
        (5, "Fail now"),
        (6, "Say something"),
        (7, "Delegate"),
        (8, "After the switch"),
        (9, "Last"),
    ]


def test_every_turn_ends_once_and_a_compaction_is_no_turn(recorded):
    ends = [(event.turn, event.status) for event in of_kind(recorded, "turn_end")]
    assert ends == [(n, {4: "aborted", 5: "failed"}.get(n, "completed")) for n in range(1, 10)]
    transcript = recorded.read()
    assert transcript.settled
    assert transcript.damage == sessions.Damage()


def test_results_pair_with_their_calls(recorded):
    calls, results = of_kind(recorded, "tool_call"), of_kind(recorded, "tool_result")
    assert [call.turn for call in calls] == [1, 2, 3, 4, 7]
    assert [call.text for call in calls[:2]] == ["echo héllo 😀", "exit 3"]
    assert [(r.call, r.tool) for r in results[:3]] == [(c.call, c.tool) for c in calls[:3]]
    assert [result.status for result in results[:3]] == ["completed", "failed", "completed"]
    assert "héllo 😀" in results[0].text
    assert not any(result.turn == 4 and result.status == "completed" for result in results)


def test_replies_carry_the_model_of_their_turn(recorded):
    replies = {event.text: event for event in of_kind(recorded, "assistant")}
    assert replies["Something."].model not in (None, replies["Switched."].model)
    assert recorded.read().header.model == replies["Last words."].model
    assert replies["Last words."].time.endswith("Z")
    assert "Last words." in json.dumps(replies["Last words."].raw)


def test_a_sub_agent_is_linked_to_its_parent_both_ways(recorded):
    (child,) = recorded.children()
    transcript = child.read()
    assert transcript.header.parent == recorded.id
    assert prompts(transcript.events) == ["Please run `echo child`"]
    assert sessions.Home(child.cli, child.home).find(child.id) == child
    assert child.children() == []


def test_id_and_path_map_both_ways(recorded):
    for session in (recorded, *recorded.children()):
        assert open_log(session.path) == session


def test_every_record_has_a_type(recorded):
    names = [name for name, _ in recorded.records()]
    assert len(names) == len(lines(recorded))
    assert all(names)


@pytest.mark.parametrize("version", [v for v in VERSIONS if v.startswith("codex")])
def test_a_fork_has_only_its_own_turns(version):
    home = sessions.Home("codex", RECORDED / version)
    transcript = fork(home).read()
    assert (transcript.header.id, transcript.header.forked_from) == (fork(home).id, story(home).id)
    told = [event.text for event in transcript.events if event.kind in ("user", "notice")]
    in_place = ["Taken back", "Turns rolled back: 1"] if version < "codex-0.151" else []
    assert told == ["The fork's own", *in_place, "After the revert"]


def test_a_grok_sub_agent_is_linked_before_it_has_a_log(tmp_path):
    parent = story(copy_home(LATEST["grok"], tmp_path / "home"))
    (child,) = parent.children()
    child.path.unlink()
    assert parent.children() == [child]
    assert child.read().turns == 0


def test_a_grok_fork_leaves_out_the_records_that_it_copied(tmp_path):
    origin = story(copy_home(LATEST["grok"], tmp_path / "home"))
    (copy,) = origin.children()
    copy.path.write_bytes(origin.path.read_bytes() + copy.path.read_bytes())
    summary = copy.path.with_name("summary.json")
    fields = json.loads(summary.read_bytes()) | {"parent_session_id": origin.id}
    summary.write_text(json.dumps(fields), "utf-8")
    assert prompts(copy.read().events) == ["Please run `echo child`"]


@pytest.mark.parametrize("form", ["plain", "compressed", "both", "archived"])
def test_segments_are_read_and_sized_as_one_session(codex, form):
    thread = fork(codex).id
    paths = sorted(codex.path.rglob(f"*{thread}*"))
    assert len(paths) == 2
    if form == "archived":
        (codex.path / "archived_sessions").mkdir()
        paths = [path.rename(codex.path / "archived_sessions" / path.name) for path in paths]
    elif form != "plain":
        packed = [compress(path, keep=form == "both") for path in paths]
        paths = packed if form == "compressed" else paths
    session = codex.find(thread)
    (row,) = Catalogue([codex]).rows("fork")
    assert row.size == sum(path.stat().st_size for path in paths)
    assert set(row.markers) == {"fork", "reverted"} | {form} - {"plain", "both"}
    for transcript in (session.read(), session.tail()):
        assert prompts(transcript.events) == ["The fork's own", "After the revert"]
        assert transcript.damage.whole


def test_a_nearly_empty_newest_segment_hides_nothing(codex):
    session = fork(codex)
    session.path.write_bytes(lines(session)[0])
    assert prompts(session.tail().events) == ["The fork's own"]


@pytest.mark.parametrize("fault", ["deleted", "cut", "corrupt"])
def test_a_lost_segment_is_damage(codex, fault):
    session = fork(codex)
    (first,) = codex.path.rglob(f"*{session.id}.jsonl")
    if fault == "cut":
        first.write_bytes(first.read_bytes().splitlines(keepends=True)[0])
    elif fault == "corrupt":
        compress(first).write_bytes(b"not compressed")
    else:
        first.unlink()
    transcript = session.read()
    assert prompts(transcript.events) == ["After the revert"]
    assert transcript.damage.missing == 1


@pytest.mark.parametrize("fault", [None, "cut", "corrupt"])
def test_a_compressed_log_keeps_what_is_before_a_fault_and_counts_it(codex, fault):
    session = story(codex)
    whole, log = session.read().events, lines(session)
    at = log.index(whole[-1].record)
    packed = [zstd.compress(line) for line in log]
    if fault:
        packed[at:] = [packed[at][:-9] if fault == "cut" else b"not a frame"]
    compress(session.path).write_bytes(b"".join(packed))
    transcript = codex.find(session.id).read()
    assert transcript.events == (whole[:-1] if fault else whole)
    assert transcript.damage == sessions.Damage(missing=int(bool(fault)))


def test_a_mark_survives_compression_but_not_a_revert(codex):
    session = story(codex)
    mark = session.mark()
    compress(session.path)
    assert not codex.find(session.id).has_turn_since(mark)
    assert codex.find(session.id).mark() == mark
    (first,) = codex.path.rglob(f"*{fork(codex).id}.jsonl")
    assert fork(codex).has_turn_since(open_log(first).mark())


def test_a_mark_sees_a_new_turn_and_ignores_bookkeeping(session):
    whole = session.path.read_bytes()
    last_prompt = of_kind(session, "user")[-1].record
    session.path.write_bytes(whole[: whole.index(last_prompt)])
    mark = session.mark()
    with session.path.open("ab") as log:
        log.write(b'{"type":"something new"}\n')
    assert not session.has_turn_since(mark)
    with session.path.open("ab") as log:
        log.write(last_prompt)
    assert session.has_turn_since(mark)


@pytest.mark.parametrize("rewrite", ["longer", "shorter"])
def test_a_mark_survives_a_rewrite_but_not_the_loss_of_a_turn(session, rewrite):
    whole, (first, *_, last) = session.path.read_bytes(), of_kind(session, "user")
    old = whole[: whole.index(last.record)]
    session.path.write_bytes(old)
    mark = session.mark()
    padded = first.record.replace(b"}\n", b" " * len(whole) + b"}\n")
    new = old.replace(first.record, padded if rewrite == "longer" else b"")
    session.path.write_bytes(new)
    assert not session.has_turn_since(mark)
    session.path.write_bytes(new + last.record)
    assert session.has_turn_since(mark)
    session.path.write_bytes(whole[: whole.index(first.record)] + padded)
    assert session.has_turn_since(mark)


def test_records_that_a_second_compaction_repeats_count_once_in_a_tail_too():
    session = story(sessions.Home("claude", RECORDED / "claude-2.1.296"))
    data = session.path.read_bytes()
    ids = [record["uuid"] for name, record in session.records() if name == "assistant"]
    assert len(set(ids)) < len(ids)
    window = len(data) - data.index(of_kind(session, "user")[-1].record)
    assert prompts(session.tail(window=window).events) == ["Last"]


def windows(session):
    """From the start of each line but the first: its offset, and the events read from there."""
    for start in accumulate(map(len, lines(session)[:-1])):
        yield start, list(session.since(f"{start} {session.path.name}"))


def test_a_read_from_any_line_loses_no_message(recorded):
    data = recorded.path.read_bytes()
    messages = [e for e in recorded.stream() if e.kind in ("user", "assistant", "tool_call")]
    for start, events in windows(recorded):
        later = {event.record for event in messages if data.index(event.record) >= start}
        assert later <= {event.record for event in events}


@pytest.mark.parametrize("pick", [story, fork])
@pytest.mark.parametrize("version", [v for v in VERSIONS if v.startswith("codex")])
def test_a_read_from_any_line_gives_no_copied_turn_and_no_end_of_a_compaction(version, pick):
    session = pick(sessions.Home("codex", RECORDED / version))
    whole = {event.record for event in session.stream()}
    for _, events in windows(session):
        assert {event.record for event in events} <= whole


def test_a_read_that_begins_among_repeated_records_does_not_end_on_one():
    session = story(sessions.Home("claude", RECORDED / "claude-2.1.296"))
    last = session.read().events[-1]
    assert all(events[-1].record == last.record for _, events in windows(session) if events)
