import io
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet_runtime.errors import DispatchError
from clivet_runtime.hosts import mcp


def echo(arguments, meta):
    if arguments["text"] == "no":
        raise DispatchError("refused")
    return arguments["text"]


TOOLS = [mcp.Tool("echo", "Echoes.", {"text": "What."}, echo)]
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["echo", "tools/call", "initialize", "\ud83d"]),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["name", "arguments", "text", "protocolVersion"]), inner)
    ),
)


def request(method, **params):
    return json.dumps({"id": 1, "method": method, "params": params}).encode() + b"\n"


def answers(*lines):
    out = io.BytesIO()
    mcp.serve(TOOLS, lines, out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


@pytest.mark.parametrize(("asked", "agreed"), [("2024-11-05",) * 2, ("2099", mcp.PROTOCOLS[0])])
def test_an_unknown_protocol_version_gets_our_newest(asked, agreed):
    (answer,) = answers(request("initialize", protocolVersion=asked))
    assert answer["result"]["protocolVersion"] == agreed


@pytest.mark.parametrize(
    ("arguments", "text", "failed"),
    [
        ({"text": "a\nb"}, "a\nb", False),
        ({"text": "no"}, "refused", True),
        ({"text": 1}, "echo needs the string argument 'text'", True),
    ],
)
def test_results_and_failures_both_reach_the_model(arguments, text, failed):
    (answer,) = answers(request("tools/call", name="echo", arguments=arguments))
    assert answer["result"] == {"content": [{"type": "text", "text": text}], "isError": failed}


def test_bad_lines_are_refused_and_the_server_goes_on():
    lines = [b"\xff{\n", b"[" * 100_000, b"[]\n", b"\r\n", b'{"method":"notifications/x"}\n']
    got = answers(*lines, request("nope"), request("tools/call", name="nope"), request("ping"))
    codes = [answer.get("error", {}).get("code") for answer in got]
    assert codes == [-32700, -32700, -32600, -32601, -32602, None]


@given(JSON, JSON)
def test_every_request_gets_one_answer(method, params):
    (answer,) = answers(json.dumps({"id": 7, "method": method, "params": params}).encode())
    assert answer["id"] == 7


def test_the_hook_loads_little_and_starts_no_daemon(home):
    """What keeps it quick. benchmarks/hook.py has the figures."""
    done = subprocess.run(
        [
            sys.executable,
            "-X",
            "importtime",
            "-m",
            "clivet_runtime.commands",
            "mcp",
            "--codex-hooks",
        ],
        input=request("tools/call", name="remind", arguments={"session": "s1"}),
        env={"DISPATCH_HOME": str(home / "d"), "SYSTEMROOT": "C:\\Windows"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["result"]["content"][0]["text"] == "{}"
    assert not list(home.iterdir())
    loaded = {line.rpartition(b"|")[2].strip() for line in done.stderr.splitlines()}
    assert b"json" in loaded
    assert loaded.isdisjoint({b"asyncio", b"sqlite3", b"msgspec", b"psutil", b"tomlkit"})


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups of this kind")
def test_the_server_leaves_its_group_and_ends_with_its_input():
    argv = [sys.executable, "-m", "clivet_runtime.commands", "mcp"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, process_group=0, **pipes) as server:
        server.stdin.write(request("ping"))
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["result"] == {}
        assert os.getpgid(server.pid) == os.getpgrp()
    assert server.returncode == 0
