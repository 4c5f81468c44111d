"""What the relay passes on, counts and holds against an endpoint, with plain HTTP for a CLI."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet import clis
from clivet.errors import UsageError
from clivet.model import Fail, Response, Rule, Say, Think, Tool, Usage, faults
from clivet.model.chat import ChatCompletions
from clivet.model.faults import Rejection
from clivet.model.live import Gateway, Live, base_url
from clivet.model.messages import Messages
from clivet.model.reading import Reading
from clivet.model.rejection import is_rejection, rejected_field
from clivet.model.request import Origin
from clivet.model.responses import Responses
from clivet.model.server import ModelServer

WIRES = [Messages(), Responses(), ChatCompletions()]
each_wire = pytest.mark.parametrize("wire", WIRES, ids=lambda wire: type(wire).__name__)


class Relayed:
    """A lab's live server in front of a scripted one."""

    def __init__(self, wire, rules, folder, environ):
        class Plain(type(clis.dialect("grok"))):
            def classify(self, headers, body):
                return Origin(headers["x-kind"], "session")

        Plain.wire = self.wire = wire
        shared = {"dialects": {"cli": Plain()}, "home": folder, "workspace": folder, "hold": None}
        self.vendor = ModelServer(rules, key="", **shared)
        gateway = Gateway(self.vendor.url("cli"))
        self.live = Live(environ, shared["dialects"], gateway=gateway)
        self.lab = ModelServer([], key="lab-key", live=self.live, **shared)

    def ask(self, prompt="Hello", kind="main", **more):
        turn = [{"role": "user", "content": prompt}]
        body = {"model": "m", "messages": turn, "input": turn, "stream": True, **more}
        with closing(http.client.HTTPConnection(urlsplit(self.lab.origin).netloc)) as link:
            headers = {"x-api-key": "lab-key", "x-kind": kind}
            link.request("POST", f"/cli{self.wire.path}", json.dumps(body), headers)
            response = link.getresponse()
            return response, response.read().decode()


@pytest.fixture
def relayed(tmp_path):
    made = []

    def make(*rules, wire=WIRES[0], environ=None):
        made.append(Relayed(wire, rules, tmp_path, environ or {}))
        return made[-1]

    yield make
    for each in made:
        each.lab.close()
        each.vendor.close()


def test_an_error_arrives_as_it_was_and_stands_until_its_retry_succeeds(relayed):
    body = {"error": {"message": "Slow down."}}
    relay = relayed(Rule(Fail(429, body=body, headers={"retry-after": "7"}), times=1))
    response, text = relay.ask()
    assert (response.status, response.headers["retry-after"], json.loads(text)) == (429, "7", body)
    relay.ask("The next turn")
    assert "answered 429" in str(relay.lab.errors[0])
    relay.ask()
    assert relay.lab.errors == []


def test_a_fault_in_a_side_request_does_not_count(relayed):
    relay = relayed(Rule(Fail(500), request="title"))
    assert relay.ask(kind="title")[0].status == 500
    assert relay.lab.errors == []


@each_wire
@pytest.mark.parametrize("stream", [True, False])
def test_a_whole_answer_is_counted_and_is_no_fault(relayed, wire, stream):
    reply = Response([Say("Hi")], stop="max_tokens", usage=Usage(1, 20, 300), headers={"x-id": "4"})
    relay = relayed(Rule(reply), wire=wire)
    assert relay.ask(stream=stream)[0].headers["x-id"] == "4"
    assert (relay.lab.errors, relay.lab.tokens, relay.live.used) == ([], 321, 321)


@each_wire
def test_an_outage_behind_status_200_is_a_fault_and_no_rejection(relayed, wire):
    relay = relayed(
        Rule(Response([Say("Half")], cut="after"), when="cut"),
        Rule(Response([Say("Half")], error="Overloaded"), when="event"),
        Rule(Fail(200, body="<h1>Down</h1>"), when="page"),
        Rule(Fail(200, body={"ok": False}), when="json"),
        wire=wire,
    )
    with pytest.raises(http.client.IncompleteRead):
        relay.ask("cut")
    assert "Overloaded" in relay.ask("event")[1]
    assert relay.ask("page")[1] == "<h1>Down</h1>"
    relay.ask("json", stream=False)
    assert len(relay.lab.errors) == 4
    assert not any(isinstance(error, Rejection) for error in relay.lab.errors)


def test_a_long_silence_is_a_fault(relayed, monkeypatch):
    relay = relayed()
    relay.ask()
    attempts = faults.Attempts()
    attempts.begin(relay.lab.requests[0])
    assert attempts.faults == []
    monkeypatch.setattr(faults, "LONG_SILENCE_SECS", -1)
    assert "silent" in str(attempts.faults[0])
    assert relay.lab.errors == []


def test_an_endpoint_gets_only_its_own_key_and_cannot_hand_it_to_the_lab(relayed):
    environ = {"XAI_API_KEY": "sk-vendor", "CLIVET_ENDPOINT_KEY": "sk-gateway"}
    relay = relayed(Rule(Fail(403, "not sk-gateway", headers={"x": "sk-gateway"})), environ=environ)
    response, text = relay.ask()
    sent = relay.vendor.requests[0].headers
    assert (sent["x-api-key"], sent["authorization"]) == ("sk-gateway", "Bearer sk-gateway")
    assert "sk-gateway" not in f"{text}{response.headers}{relay.lab.errors}"
    del environ["CLIVET_ENDPOINT_KEY"]
    relay.ask()
    assert not {"x-api-key", "authorization"} & relay.vendor.requests[1].headers.keys()


@pytest.mark.parametrize(
    ("last", "total"),
    [
        ({"output_tokens": 500}, 1_500),
        ({"input_tokens": None, "cache_read_input_tokens": 7, "output_tokens": 500}, 1_507),
        (
            {
                "input_tokens": 1000,
                "output_tokens": 500,
                "iterations": [
                    {"type": "compaction", "input_tokens": 9000, "output_tokens": 300},
                    {"type": "message", "input_tokens": 1000, "output_tokens": 500},
                ],
            },
            10_800,
        ),
    ],
)
def test_the_counts_of_a_stream_add_up(last, total):
    wire, first = Messages(), {"usage": {"input_tokens": 1000, "output_tokens": 1}}
    reading = Reading(wire, streamed=True)
    reading.feed(wire.encoded({"type": "message_start", "message": first}))
    reading.feed(wire.encoded({"type": "message_delta", "delta": {}, "usage": last}))
    assert reading.tokens == total


@given(st.sampled_from(WIRES), st.text(), st.integers(1, 200), st.sampled_from([b"\n", b"\r\n"]))
def test_a_stream_reads_the_same_however_it_is_split(wire, text, size, line_end):
    reply = Response([Think("Hm"), Say(text), Tool("t")], usage=Usage(1, 20, 300))
    stream = b"".join(wire.stream(wire.response(reply, {"model": "m"}))).replace(b"\n", line_end)
    reading = Reading(wire, streamed=True)
    for start in range(0, len(stream), size):
        reading.feed(stream[start : start + size])
    assert (reading.finished, reading.failure, reading.tokens) == (True, None, 321)


SENT = {
    "model": "m",
    "input": [{"type": "additional_tools"}, {"role": "developer", "content": []}],
    "messages": [{"content": [{"type": "text", "cache_control": {"ttl": "1h"}}]}],
    "tools": [{"type": "custom", "defer_loading": True, "parameters": {"file_path": {}}}],
    "context_management": {},
    "store": False,
}


@pytest.mark.parametrize(
    ("error", "field"),
    [
        ({"message": "context_management: Extra inputs are not permitted"}, "context_management"),
        ({"message": "tools.3.custom.defer_loading: Not allowed"}, "tools.custom.defer_loading"),
        ({"message": "messages.0.content.1.cache_control: no"}, "messages.content.cache_control"),
        ({"message": "Unknown parameter.", "param": "input[7].phase"}, "input.phase"),
        ({"detail": [{"loc": ["body", "tools", 0, "strict"], "msg": "no"}]}, "tools.strict"),
        ({"message": "this model does not support: ['store']", "param": "None"}, "store"),
        ({"message": 'json: unknown field "store"'}, "store"),
        ({"message": "The input has an item of type additional_tools."}, "additional_tools"),
        ({"message": "Unexpected role 'developer'"}, "developer"),
        ({"message": "Bad anthropic-beta value effort-2025-11-24"}, "effort-2025-11-24"),
        ({"type": "invalid_request_error", "message": "Bad input for these tools"}, ""),
    ],
)
def test_the_rejected_field_is_found(error, field):
    text, headers = json.dumps({"error": error}), {"anthropic-beta": "a-1, effort-2025-11-24"}
    assert is_rejection(400, text)
    assert rejected_field(text, headers, SENT) == field


@pytest.mark.parametrize(
    ("status", "text"),
    [
        (400, "Your credit balance is too low"),
        (400, "Incorrect API key provided"),
        (400, "Invalid model name passed in model=gpt"),
        (400, "the request exceeds the available context size"),
        (404, "store: not found"),
        (503, "store: down"),
    ],
)
def test_other_errors_are_no_rejections(status, text):
    assert not is_rejection(status, text)


def test_an_endpoint_has_one_spelling():
    spellings = ["http://Host:1/a", " http://host:1/a/ ", "HTTP://host:1/a/v1/"]
    assert {base_url(text, "it") for text in spellings} == {"http://host:1/a"}
    for text in [
        "localhost:4000",
        "http://",
        "http://h:x",
        "http://me:secret@h",
        "http://h?k=secret",
    ]:
        with pytest.raises(UsageError, match=r"^it takes a URL") as refusal:
            base_url(text, "it")
        assert "secret" not in str(refusal.value)
