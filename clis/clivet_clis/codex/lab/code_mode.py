"""Codex's code mode, in which the model calls its tools from a script.

A scripted reply and a check must mean the same whether or not the model works this way.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from clivet.model.replies import Tool
from clivet.model.request import Entry
from clivet_runtime.clis.events import Event

RUN, WAIT = "exec", "wait"

PRINT_COMMAND = (
    "text(result.session_id == null ? `Process exited with code ${result.exit_code}`"
    " : `Process running with session ID ${result.session_id}`);\ntext(result.output);"
)
PRINT_MCP = "for (const part of result.content) text(part.text ?? part);"
PRINT_OTHER = "text(result);"

# A script would hand back control after 30 s, and then a gate would hold nothing up.
_PATIENCE = {"yield_time_ms": 3_600_000}
_PRAGMA = f"// @exec: {json.dumps(_PATIENCE)}"
_LISTING = "All tools of a script: "
_DECLARED = re.compile(r"^declare const tools: \{ (\w+)\(", re.MULTILINE)
_YIELDED = re.compile(r"Script running with cell ID (\S+)")


def declared(description: str) -> Iterator[str]:
    """The tools that a script is told of, under the names that they have outside one."""
    return map(_usual_name, _DECLARED.findall(description))


def script(name: str, arguments: object, printing: str) -> Tool:
    call = f"await tools.{name}({json.dumps(arguments, ensure_ascii=False)})"
    return Tool(RUN, f"{_PRAGMA}\nconst result = {call};\n{printing}")


def search(query: object) -> Tool:
    """What stands for `tool_search`: a script has the names of all its tools at hand."""
    listing = f'text("{_LISTING}" + ALL_TOOLS.map(tool => tool.name).join(" "));'
    pragma = '// @exec: {"max_output_tokens": 100000}'
    return Tool(RUN, f"{pragma}\n// tool_search {json.dumps(query)}\n{listing}")


def search_results(entries: Iterable[Entry]) -> list[str]:
    results = (text.partition(_LISTING)[2] for role, text in entries if role == "tool_result")
    return [_usual_name(name) for result in results for name in result.split()]


def unfinished(entries: Sequence[Entry]) -> Tool | None:
    """The call that waits for a script of ours. A steer makes a script yield at once."""
    if not any(role == "tool_call" and _PRAGMA in text for role, text in entries):
        return None
    cell = next(filter(None, map(_yielded_cell, entries)), None)
    return Tool(WAIT, {"cell_id": cell, **_PATIENCE}) if cell else None


def without_waits(entries: Iterable[Entry]) -> Iterator[Entry]:
    """As if each script had run to its end at once, so that a steer is still news by then."""
    kept: dict[int, Entry] = {}
    awaited: dict[Entry, int] = {}
    for index, entry in enumerate(entries):
        if entry in awaited:
            del kept[awaited.pop(entry)]
            continue
        kept[index] = entry
        if cell := _yielded_cell(entry):
            arguments = json.dumps({"cell_id": cell, **_PATIENCE})
            awaited[Entry("tool_call", f"{WAIT} {arguments}")] = index
    return iter(kept.values())


def without_scripts(events: Sequence[Event]) -> list[Event]:
    """A script is left out where the calls in it are logged, since it would repeat them."""
    repeats: set[int] = set()
    wrapping: list[int] = []
    scripts = running = calls = 0
    for index, event in enumerate(events):
        if event.kind == "turn_end":
            wrapping, scripts, running, calls = [], 0, 0, 0
        elif event.tool not in (RUN, WAIT):
            calls += bool(running) and event.kind == "tool_call"
        elif event.kind == "tool_call":
            wrapping.append(index)
            scripts, running = scripts + (event.tool == RUN), running + (event.tool == RUN)
        elif _YIELDED.match(event.text):
            repeats.add(index)
        elif running:
            wrapping.append(index)
            running -= 1
            if not running:
                # A call that Codex refused is logged nowhere but in its script.
                repeats.update(wrapping if calls >= scripts else ())
                wrapping, scripts, calls = [], 0, 0
    return [event for index, event in enumerate(events) if index not in repeats]


def _usual_name(name: str) -> str:
    return ".".join(name.rsplit("__", 1))


def _yielded_cell(entry: Entry) -> str | None:
    found = _YIELDED.match(entry.text) if entry.role == "tool_result" else None
    return found[1] if found else None
