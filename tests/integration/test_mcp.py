"""`clivet mcp`, and the comparison behind it."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet.clis.integrating import Offered
from clivet.errors import ClivetError
from clivet.integration.mcp import client
from clivet.integration.mcp.comparison import compare
from clivet.lab import mcp_stub
from tests.scenario.project import Project

CITY = {"type": "string", "description": "The city", "minLength": 2}
SCHEMA = {"type": "object", "properties": {"city": CITY}, "required": ["city"]}
TOOLS = [{"name": "get.weather"}, {"name": "find", "description": "Finds.", "inputSchema": SCHEMA}]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


def changes(tool, seen):
    return [(change.kind, change.place) for change in compare([tool], [seen])[0].changes]


def test_each_cli_is_reported_as_it_treats_the_server(tmp_path, pinned):
    pinned("claude"), pinned("codex"), pinned("grok")
    server = [sys.executable, mcp_stub.__file__, json.dumps(TOOLS), "calls"]
    code, output = Project(tmp_path).run("clivet", "mcp", "--json", "--name=sky", "--", *server)
    assert code == 1, output
    tools = {report["cli"]: report["tools"] for report in map(json.loads, output.splitlines())}
    assert {cli: [tool["name"] for tool in each] for cli, each in tools.items()} == {
        "claude": ["mcp__sky__get_weather", "mcp__sky__find"],
        "codex": ["mcp__sky__get_weather", "mcp__sky__find"],
        "grok": [None, "sky__find"],
    }
    assert {cli: [c["place"] for c in each[1]["changes"]] for cli, each in tools.items()} == {
        "claude": [],
        "codex": ["properties.city.minLength"],
        "grok": [],
    }
    assert not (tmp_path / "calls").exists()


def test_a_server_is_listed_over_http(make_lab):
    lab = make_lab()
    stub = lab.mcp_stub("sky", TOOLS)
    origin = lab.serve("sky", type(stub)(stub.command, [*stub.args, "$PORT"]))
    assert [tool["name"] for tool in client.over_http(origin, {}, 60)] == ["get.weather", "find"]
    assert lab.leftovers() == []


@pytest.mark.parametrize(
    ("program", "seconds", "said"),
    [
        ("raise SystemExit('no key')", 60, "exited with 1(?s:.*)no key"),
        ("input(); input()", 0.2, "0.2 s"),
    ],
)
def test_a_server_that_does_not_answer_is_blamed(program, seconds, said):
    with pytest.raises(ClivetError, match=said):
        client.over_stdio([sys.executable, "-c", program], {}, seconds)


@given(st.dictionaries(st.text(max_size=2), VALUES), st.dictionaries(st.text(max_size=2), VALUES))
def test_schemas_have_changes_exactly_when_they_differ(sent, got):
    tool = {"name": "t", "inputSchema": sent}
    assert not changes(tool, Offered("s__t", "t", "", sent))
    differ = json.dumps(sent, sort_keys=True) != json.dumps(got, sort_keys=True)
    assert bool(changes(tool, Offered("s__t", "t", "", got))) == differ


def test_a_cut_is_told_from_a_rewrite():
    tool = {"name": "t", "description": "word " * 100, "inputSchema": SCHEMA}
    seen = Offered("s__t", "t", "word " * 20 + "… [cut]", SCHEMA | {"required": []})
    assert changes(tool, seen) == [("cut", "description"), ("rewritten", "required")]


def test_names_that_were_changed_find_their_own_tools():
    names = ["a.b", "a_b", "read", "read_all", "x" * 70]
    bare = ["a_b", "read_all", "x" * 40 + "_9f3c", "extra"]
    tools = [{"name": name, "description": name} for name in names]
    fates = compare(tools, [Offered(name, name, "", {}) for name in bare])
    assert [(fate.tool, fate.name) for fate in fates] == [
        ("a.b", None),
        ("a_b", "a_b"),
        ("read", None),
        ("read_all", "read_all"),
        (names[4], bare[2]),
        (None, "extra"),
    ]
