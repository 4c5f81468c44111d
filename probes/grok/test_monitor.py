"""Grok's monitor tool, under which a Grok host runs `dispatch watch`."""

import contextlib
import secrets
import subprocess
import time

import pytest

from clivet.model import Rule, Tool

GROK = {"clis": ["grok"], "topic": "hosts"}
EVENT = "monitor_event"


def monitor(lab, command):
    """The model starts this monitor when it is told to "Observe"."""
    call = Tool("monitor", {"command": command, "description": "Lines", "persistent": True})
    lab.model.rules.append(Rule(call, when="Observe"))


def heard_in(lab, turn, text):
    requests = lab.model.requests
    return any(text in r.text for r in requests if r.headers.get("x-grok-turn-idx") == str(turn))


@pytest.mark.claim(
    "grok-monitor-delivers",
    "A monitor's line arrives after the current tool call, or opens a turn when Grok is idle.",
    controls=[{"set": {"during": False}, "breaks": "busy"}],
    **GROK,
)
def test_delivery(lab, raw, check, deadline, during=True):
    first, second = secrets.token_hex(4), secrets.token_hex(4)
    lab.write("first", first + "\n")
    lab.write("second", second + "\n")
    steps = [f"{lab.gate(name).command} > /dev/null; cat {name}" for name in ("first", "second")]
    monitor(lab, f"{'; '.join(steps)}; {lab.gate('never').command}")
    host = raw()
    host.turn("Observe.")

    host.hold()
    if during:
        lab.gate("first").release(deadline.left())
        host.wait(EVENT, contains=first)
    check("waits", not host.heard(first), "the model heard the line during the tool call")
    host.release()
    check("busy", heard_in(lab, 2, first), "the model did not hear the line in that turn")

    lab.gate("second").release(deadline.left())
    host.finish()
    check("idle", heard_in(lab, 3, second), "the line opened no turn")


@pytest.mark.claim(
    "grok-monitor-limits",
    "The monitor keeps 500 bytes a line and 10 events at once, then one every 2 s.",
    limits="Of the rate it shows only that events come no faster.",
    controls=[{"set": {"length": 200}, "breaks": "cut"}],
    **GROK,
)
def test_limits(lab, raw, check, deadline, length=600):
    lines = lab.write("lines", "\u00e9" * length + "\n")
    monitor(lab, "tail -f lines")
    host, started = raw(), time.monotonic()
    host.prompt("Observe.")

    def events():
        return [message["params"]["update"]["event_text"] for message in host.seen(EVENT)]

    kept = 2 * deadline.until(events, "the first line")[0].count("\u00e9")
    check("cut", kept == 500, f"it kept {kept} bytes of {2 * length}")

    with lines.open("a", encoding="utf-8") as file:
        while deadline.left() and not any("suppressed" in event for event in events()):
            print("more", file=file, flush=True)
            time.sleep(0.25)  # Lines that come closer together make one event.
    passed = next((n for n, event in enumerate(events()) if "suppressed" in event), None)
    allowed = 10 + (time.monotonic() - started) / 2
    check(
        "rate", passed and 10 <= passed <= allowed, f"{passed} events came before any was dropped"
    )


@pytest.mark.claim(
    "grok-print-waits",
    "`grok -p` stays alive while a persistent monitor runs; `--no-wait-for-background` makes it "
    "exit with the turn.",
    controls=[{"set": {"flag": "--no-wait-for-background"}, "breaks": "stays"}],
    **GROK,
)
def test_print_mode(lab, check, deadline, flag=None):
    def start(gate, *flags):
        lab.model.rules.clear()
        monitor(lab, f"{lab.gate(gate).command}; echo {gate}-line")
        argv = [lab.executable("grok"), "-p", "Observe.", "--always-approve", *filter(None, flags)]
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen(argv, cwd=lab.workspace, env=lab.env, **quiet)

    def exits(process, seconds):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(seconds) == 0

    with contextlib.ExitStack() as stack:
        waiting = stack.enter_context(start("plain", flag))
        stack.callback(waiting.kill)
        lab.model.wait_for(lambda r: any(e.role == "tool_result" for e in r.news), deadline.left())
        # The other process starts later, so by its exit this one has had time for the same.
        leaving = stack.enter_context(start("flagged", "--no-wait-for-background"))
        stack.callback(leaving.kill)
        check("exits", exits(leaving, deadline.left()), "with the flag it did not exit")
        check("stays", not exits(waiting, deadline.left() if flag else 0.5), "it exited too soon")
        lab.gate("plain").release(deadline.left())
        check("ends", exits(waiting, deadline.left()), "it outlived its monitor")
