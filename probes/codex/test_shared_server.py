"""Codex's terminal sessions on the server that they share."""

import contextlib
import secrets
import time

import pytest

from clivet_clis.codex.lab.shared_server import SharedServer

# The order of the imports is part of the probes' digests.
# isort: split
from clivet.errors import NotRun
from clivet.model import Rule, Say, Shell
from clivet.terminal.console import Console
from clivet.terminal.session import Terminal

TERMINAL = {"clis": ["codex"], "topic": "hosts", "via": "terminal", "needs": ["linux"]}


@pytest.fixture
def server(lab, deadline):
    with SharedServer(lab, deadline) as server:
        yield server


@pytest.mark.claim(
    "codex-push",
    "A push opens a turn in an idle terminal session, and steers a busy one.",
    timeout=60,
    # An effort on the command line makes the session run a server of its own.
    controls=[{"set": {"effort": "low"}, "breaks": "offered"}],
    **TERMINAL | {"via": "dispatch"},
)
def test_push(lab, server, check, deadline, effort=None):
    idle_word, busy_word = secrets.token_hex(4), secrets.token_hex(4)
    child = lab.gate("child")
    # The host goes on making tool calls until a result interrupts it.
    lab.model.rules += [
        Rule(Say("Noted."), when="</result>"),
        Rule(Shell("sleep 0.2; echo Still-busy"), when="(?m)^Still-busy"),
    ]
    lab.write("idle.md", f"Please run `{child.command}; echo {idle_word}`")
    lab.write("busy.md", f"Please run `echo {busy_word}`")
    lab.start_daemon()
    with Terminal(lab, "codex", deadline, effort=effort) as host:

        def turns(kind, text):
            return [e.turn for e in host.log.read().events if e.kind == kind and text in e.text]

        host.open().submit("Please run `dispatch spawn codex --name kid --tier full -f idle.md`")
        host.settle()
        check("offered", turns("tool_result", "are pushed"), "the receipt does not offer a push")
        child.release(deadline.left())
        host.until(lambda: turns("user", idle_word), "the push")
        host.settle()
        check("opens", turns("user", idle_word) == [2], "the result is not turn 2's one message")

        host.submit("Please run `dispatch send kid -f busy.md; echo Still-busy`")
        host.until(lambda: turns("user", busy_word), "the steer")
        host.settle()
        check("steers", turns("user", busy_word) == [3], "the result is not in turn 3, once")


@pytest.mark.claim(
    "codex-feature-flag-shared",
    "A `-c` that only toggles a feature keeps the terminal session on the shared server.",
    controls=[{"set": {"override": "model_reasoning_effort=low"}, "breaks": "agrees"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.164.0",
            "fails": ["agrees", "differs"],
            "why": "Before 0.164.0 a feature override makes the session leave the server.",
        },
        {
            "cli": "codex",
            "versions": ">=0.164.0",
            "fails": ["differs"],
            "why": "If the value differs from the server's, the session asks to leave the server.",
        },
    ],
    **TERMINAL,
)
def test_feature_flag(lab, server, check, deadline, override="features.goals=true"):
    trust = {str(lab.workspace): {"trust_level": "trusted"}}
    lab.write("~/.codex/config.toml", {"projects": trust})

    def is_shared(setting):
        word = secrets.token_hex(4)
        argv = [str(lab.executable("codex")), "-c", setting, word]

        def asked():
            return {r.session for r in lab.model.requests if r.kind == "main" and word in r.text}

        with contextlib.closing(Console(argv, lab.workspace, lab.env)) as console:
            deadline.until(lambda: asked() or "without daemon" in console.screen(), "a first turn")
            return not asked().isdisjoint(server.loaded())

    check("agrees", is_shared(override), "with the server's own value it left the server")
    check("differs", is_shared("features.goals=false"), "it did not start on the server")


@pytest.mark.claim("codex-ps-omits", "`/ps` can omit a terminal that the API lists.", **TERMINAL)
def test_ps():
    raise NotRun(
        "only the screen shows `/ps`, and no verdict rests on the screen; the trigger is unknown, "
        "and on 0.177.4 the two lists agreed before and after a resume"
    )


@pytest.mark.claim(
    "codex-unload-delay",
    "A thread unloads about 60 s after its terminal exits.",
    limits="It accepts any delay from 50 to 75 s.",
    timeout=150,
    controls=[{"set": {"delay": 1}, "breaks": "stays"}],
    known=[
        {
            "cli": "codex",
            "versions": ">=0.163.0,<0.166.0",
            "fails": ["unloads"],
            "why": "The delay is 30 minutes.",
        }
    ],
    **TERMINAL | {"needs": ["linux", "slow"]},
)
def test_unload(lab, check, deadline, delay=None):
    if delay:
        lab.write("~/.codex/config.toml", {"thread_unload_delay_secs": delay})
    with SharedServer(lab, deadline) as server:
        with Terminal(lab, "codex", deadline) as terminal:
            terminal.open().submit("Hello.")
            terminal.settle()
            check.given(terminal.log.id in server.loaded(), "the thread is on the shared server")
        left = time.monotonic()
        while terminal.log.id in server.loaded() and time.monotonic() - left < 75:
            time.sleep(1)
        stayed = time.monotonic() - left
    check("stays", stayed > 50, f"the thread was unloaded after {stayed:.0f} s")
    check("unloads", stayed < 75, f"the thread stayed for {stayed:.0f} s")


@pytest.mark.claim(
    "codex-source-means-editor",
    "The source `vscode` marks the desktop app or an editor: a terminal session does not have it.",
    known=[
        {
            "cli": "codex",
            "fails": ["differs"],
            "why": "A terminal on the shared server is an app-server client too.",
        }
    ],
    **TERMINAL,
)
def test_source_of_terminal(lab, server, check, deadline):
    with Terminal(lab, "codex", deadline) as terminal:
        terminal.open().submit("Hello.")
        terminal.settle()
        check.given(terminal.log.id in server.loaded(), "the thread is on the shared server")
        source = next(record for _, record in terminal.log.session().records())["payload"]["source"]
    check("differs", source != "vscode", f"the log's source is {source}")
