"""Replies and logs mean the same when Codex's model works through scripts."""

import json

from clivet.model import Entry, Tool
from clivet_clis.codex.lab import code_mode
from clivet_runtime.clis.events import Event


def called(tool: Tool):
    arguments = tool.arguments if isinstance(tool.arguments, str) else json.dumps(tool.arguments)
    return Entry("tool_call", f"{tool.name} {arguments}")


def test_a_script_that_yields_to_a_steer_is_waited_for_and_the_steer_stays_news():
    script = called(code_mode.script("exec_command", {"cmd": "x"}, code_mode.PRINT_COMMAND))
    steer, result = Entry("user", "More."), Entry("tool_result", "Script completed")
    entries = [script, Entry("tool_result", "Script running with cell ID 7\nOutput:"), steer]
    wait = code_mode.unfinished(entries)
    assert (wait.name, wait.arguments["cell_id"]) == ("wait", "7")
    after = list(code_mode.without_waits([*entries, called(wait), result]))
    assert after == [script, steer, result]
    assert code_mode.unfinished(after) is None


def left(*events):
    made = [Event(f"tool_{kind}", text, 1, None, 0, tool=tool) for kind, tool, text in events]
    return [event.text for event in code_mode.without_scripts(made)]


def test_a_script_counts_only_where_its_calls_are_not_logged():
    script, ended = ("call", "exec", "script"), ("result", "exec", "printed")
    inner = [("call", "exec_command", "ls"), ("result", "exec_command", "listed")]
    yielded = [("result", "exec", "Script running with cell ID 1"), ("call", "wait", "")]
    assert left(script, *inner, ended) == ["ls", "listed"]
    assert left(script, *yielded, *inner, ("result", "wait", "printed")) == ["ls", "listed"]
    assert left(script, *yielded) == ["script", ""]
    assert left(script, ended, script, *inner, ended) == ["script", "printed", "ls", "listed"]
