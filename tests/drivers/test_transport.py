import asyncio
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet_runtime.clis import transport
from clivet_runtime.clis.transport import AgentError, Channel, JsonRpc, decode
from tests.drivers.peer import in_a_loop


class Pieces:
    def __init__(self, *pieces):
        self.pieces = [piece for piece in pieces if piece]

    async def read(self, _):
        return self.pieces.pop(0) if self.pieces else b""


async def received(*pieces):
    messages, channel = [], Channel(Pieces(*pieces), io.BytesIO())
    channel.listen(JsonRpc(), messages.append)
    await channel.closed()
    return messages


@given(st.lists(st.text()), st.sampled_from(["\n", "\r\n", "\n\n"]), st.integers(1, 40))
def test_messages_survive_any_way_of_cutting_the_stream(texts, ending, size):
    messages = [{"method": text} for text in texts]
    data = "".join(json.dumps(m, ensure_ascii=False) + ending for m in messages).encode()
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    assert asyncio.run(received(*pieces)) == messages


@given(st.binary() | st.text(st.characters()).map(lambda text: json.dumps({text: text}).encode()))
def test_any_line_decodes_to_text_that_can_be_encoded(line):
    json.dumps(decode(line), ensure_ascii=False).encode()


def test_a_whole_surrogate_pair_is_kept_and_deep_nesting_is_no_crash():
    assert decode(rb'{"a": "\ud83d\ude00 \ud83d"}') == {"a": "\U0001f600 \ufffd"}
    assert "unparsed" in decode(b"[" * 100_000)


@in_a_loop
async def test_a_long_line_is_read_and_an_endless_one_is_refused(monkeypatch):
    line = [b'{"a": "', *[b"x" * 2**16] * 64, b'"}\n']
    assert await received(*line) == [{"a": "x" * 2**22}]
    monkeypatch.setattr(transport, "MAX_LINE_BYTES", 2**20)
    with pytest.raises(AgentError, match="over 1 MiB"):
        await received(*line)


@in_a_loop
async def test_a_request_from_the_cli_is_no_reply_whatever_its_id():
    lines = b'{"id": "1", "method": "ask"}\n{"id": "1", "result": {"a": 1}}\n'
    messages, channel = [], Channel(Pieces(lines), io.BytesIO())
    channel.listen(JsonRpc(), messages.append)
    assert await channel.request("ours", {}) == {"a": 1}
    assert messages == [{"id": "1", "method": "ask"}]
