import io
import os
import sys
from compression import zstd
from pathlib import Path

import pytest

from clivet.deadline import Deadline
from clivet.probe import Starter
from clivet_runtime import sessions
from clivet_runtime.sessions import Transcript
from tests.sessions.homes import LATEST, copy_home, fork, lines, outline, prompts, story


def last_turn(session):
    return next(e.record for e in session.stream() if e.kind == "user" and e.text == "Last")


def test_a_tail_is_the_end_of_the_whole(session):
    whole = session.read().events
    assert session.tail(7).events == whole[-7:]
    assert session.tail(3, ["user"]).events == [e for e in whole if e.kind == "user"][-3:]
    assert not session.tail().truncated


def test_a_window_drops_a_line_that_it_starts_inside_and_says_so(session):
    data = session.path.read_bytes()
    exact = len(data) - data.index(last_turn(session))
    assert prompts(session.tail(window=exact).events) == ["Last"]
    inside = session.tail(window=exact - 1)
    assert prompts(inside.events) == []
    assert inside.truncated
    assert inside.damage.whole
    assert inside.header.directory == "/lab/work"


def test_a_large_first_record_still_parses(session):
    first, *rest = lines(session)
    padded = first[:-2] + b',"padding":"' + b"x" * 200_000 + b'"}\n'
    clean = session.head()
    session.path.write_bytes(b"".join([padded, *rest]))
    assert session.head().header == clean.header
    assert outline(session.head().events) == outline(clean.events)
    assert session.tail(window=64 << 10).header.version == clean.header.version


@pytest.mark.skipif(sys.platform == "win32", reason="files are not sparse there by default")
def test_the_tail_of_19_gib_touches_only_the_head_and_the_window(session, monkeypatch):
    data, expected = session.path.read_bytes(), session.tail(3, ["user"])
    filler = b'{"type":"filler","text":"%s"}\n' % (b"x" * 1000)
    with session.path.open("r+b") as log:
        log.seek(19 << 30)
        log.write(filler * 1100 + data)
    counts = []

    class Counting(io.FileIO):
        def readinto(self, buffer):
            counts.append(super().readinto(buffer))
            return counts[-1]

    monkeypatch.setattr(Path, "open", lambda path, _, size: io.BufferedReader(Counting(path), size))
    transcript = session.tail(3, ["user"])
    assert prompts(transcript.events) == prompts(expected.events)
    assert transcript.header == expected.header
    assert 1 << 20 <= sum(counts) < 1.3 * (1 << 20)


class Enough(Exception):
    pass


def followed(session, writes, **options):
    """Follow a log, doing the next write whenever the reader has caught up."""
    writes, events, summary = iter(writes), [], Transcript()

    def wait():
        write = next(writes, None)
        if write is None:
            raise Enough
        write()

    with pytest.raises(Enough):
        for event in session.follow(summary, wait=wait, **options):
            events.append(event)
    assert summary.damage.whole
    return events


def test_following_gives_each_event_once_however_the_writes_fall(session):
    data, whole = session.path.read_bytes(), session.read().events
    split = data.index(whole[10].record) + 30
    with session.path.open("wb", buffering=0) as log:
        log.write(data[:split])
        pieces = [data[at : at + 333] for at in range(split, len(data), 333)]
        events = followed(session, [lambda p=p: log.write(p) for p in pieces], limit=2)
    assert events == whole[8:]


def test_following_goes_on_in_a_new_segment(tmp_path):
    home = copy_home(LATEST["codex"], tmp_path / "home")
    reverted = fork(home)
    aside = reverted.path.rename(tmp_path / "aside")
    writes = [lambda: aside.rename(reverted.path), *[lambda: None] * 20]
    events = followed(home.find(reverted.id), writes, window=None)
    assert prompts(events) == ["The fork's own", "Taken back", "After the revert"]


@pytest.mark.parametrize("tail", [False, True])
@pytest.mark.parametrize("rewrite", ["shorter", "longer", "emptied"])
def test_following_gives_each_event_once_when_the_log_is_rewritten(session, rewrite, tail):
    data, whole = session.path.read_bytes(), session.read().events
    split = next(n for n, event in enumerate(whole) if event.text == "After the switch")
    old, _, new = data.partition(whole[split].record)
    kept = {"shorter": old.replace(whole[0].record, b""), "longer": old.replace(b"}\n", b" }\n")}
    kept = kept.get(rewrite, b"")
    session.path.write_bytes(old)
    window = len(old) // 2 if tail else None
    backlog = followed(session, [], window=window)
    versions = [kept, kept + whole[split].record + new]
    writes = [lambda v=v: session.path.write_bytes(v) for v in versions]
    assert outline(followed(session, writes, window=window)) == outline(backlog + whole[split:])


@pytest.mark.parametrize("how", ["moved over", "moved over and longer", "in place"])
def test_following_notices_a_change_that_keeps_the_length(session, how, tmp_path):
    old = session.path.read_bytes()
    new = old.replace(b"After the switch", b"After the SWITCH") + b"\n" * ("longer" in how)
    target = session.path if how == "in place" else tmp_path / "other"
    os.utime(session.path, (1, 1))
    steps = [lambda: (target.write_bytes(new), target.replace(session.path))]
    assert prompts(followed(session, steps, window=None))[-1] == "After the SWITCH"


def test_following_goes_on_after_a_log_was_compressed_and_resumed(tmp_path):
    session = story(copy_home(LATEST["codex"], tmp_path / "home"))
    data, whole = session.path.read_bytes(), session.read().events
    old, packed = data[: data.index(last_turn(session))], Path(f"{session.path}.zst")
    session.path.write_bytes(old)
    steps = [
        lambda: (packed.write_bytes(zstd.compress(old)), session.path.unlink()),
        lambda: (session.path.write_bytes(data), packed.unlink()),
    ]
    assert followed(session, steps, window=None) == whole


def test_following_goes_on_after_codex_has_migrated_the_log(make_lab):
    lab = make_lab("codex")
    raw = Starter(lab.builds["codex"], lab, Deadline(300))
    try:
        cli = raw(historyMode="legacy")
        for prompt in ("one", "two"):
            cli.turn(prompt)
        cli.close()
        session = sessions.find("codex", cli.session, lab.env)
        old, mark = session.path.read_bytes(), session.mark()

        def migrate_and_go_on():
            assert lab.run("codex", "migrate-rollouts", "--apply").returncode == 0
            assert list(session.since(mark)) == []
            resumed = raw(resume=cli.session)
            resumed.turn("three")
            resumed.log(3)
            resumed.close()

        events = followed(session, [migrate_and_go_on])
    finally:
        raw.close()
    assert not session.path.read_bytes().startswith(old)
    assert prompts(events) == ["one", "two", "three"]
    assert prompts(session.since(mark)) == ["three"]
    assert outline(events) == outline(session.read().events)
