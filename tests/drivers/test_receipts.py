from clivet_clis.grok.receipts import Receipts
from clivet_runtime.sessions.follow import Cursor


def record(text, **meta):
    update = {"sessionUpdate": "user_message_chunk", "content": {"text": text}, "_meta": meta}
    return {"params": {"update": update}}


def test_each_record_confirms_only_its_own_messages():
    receipts = Receipts()
    receipts.expect(None, "Say yes.")
    receipts.expect("m2", "yes")
    receipts.expect("m3", "yes")
    not_ours = [record("Say yes."), record("A job said yes.", hideFromScrollback=True)]
    assert list(receipts.confirmed_by(not_ours)) == []
    assert list(receipts.confirmed_by([record("<wrapped>yes</wrapped>")])) == ["m2"]
    assert receipts.awaited
    assert list(receipts.confirmed_by([record("yes")])) == ["m3"]
    assert not receipts.awaited


def test_a_half_written_line_is_read_once_it_is_whole(tmp_path):
    path = tmp_path / "log"
    follower = Cursor(path)
    assert list(follower.records(b"a")) == []
    path.write_bytes(b'{"a": 1}\n{"b": 2}\n{"a":')
    assert list(follower.records(b"a")) == [{"a": 1}]
    path.write_bytes(path.read_bytes() + b" 3}\n")
    assert list(follower.records(b"a")) == [{"a": 3}]
