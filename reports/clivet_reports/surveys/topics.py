"""What each topic of facts is called, and how likely a change in it is to break someone.

A weight of `BREAKAGE` or more is likely breakage. The weights follow what people have reported:
what stops working outright first, then what gateways and parsers choke on, then wording.
"""

from dataclasses import dataclass
from typing import Literal

BREAKAGE = 50

type Change = Literal["gone", "changed", "grown", "new"]
"""A key went or came; or it lost a value, or only gained some."""


@dataclass(frozen=True)
class Topic:
    noun: str
    weights: tuple[int, int, int, int]
    """For each kind of change, in the order of `Change`."""
    gone: str = ""
    changed: str = ""
    new: str = ""
    joint: str = "."
    """Stands between the parts of a path."""
    sent: bool = False
    """It is sent to the server, so an opt-out should keep it from growing."""

    def weight(self, change: Change) -> int:
        return self.weights[("gone", "changed", "grown", "new").index(change)]

    def title(self, change: Change) -> str:
        noun = f"{self.noun[0].upper()}{self.noun[1:]}"
        if change == "gone":
            return self.gone or f"{noun} gone"
        if change == "new":
            return self.new or f"New {self.noun}"
        return self.changed or f"{noun} changed"


TOPICS = {
    "ending": Topic("ending", (0, 96, 96, 0), changed="The run ends differently"),
    "dialog": Topic("start-up dialog", (20, 0, 0, 66)),
    "accepted": Topic("flag or setting", (0, 95, 0, 0), changed="No longer accepted", joint=" "),
    "hook": Topic(
        "hook",
        (94, 70, 70, 44),
        "Hooks no longer fire",
        "Hooks fire more or less often",
        "Hooks now fire",
        ": ",
    ),
    "call": Topic("call", (0, 90, 70, 0), changed="Calls end differently"),
    "context": Topic(
        "context",
        (92, 58, 56, 52),
        "No longer reaches the model",
        "Reaches the model in another role or number",
        "Now reaches the model",
    ),
    "tool": Topic("tool", (88, 66, 30, 46), "Tools no longer offered", new="New tools offered"),
    "move": Topic("tool", (0, 87, 0, 0), changed="Tools renamed or moved"),
    "parameter": Topic("tool parameter", (64, 60, 32, 26)),
    "wrapping": Topic("kind or field of tool definition", (45, 82, 82, 72), sent=True, joint=" "),
    "model": Topic("model", (80, 91, 80, 30), changed="Another model is asked", sent=True),
    "request": Topic("HTTP request", (54, 60, 60, 51), sent=True),
    "host": Topic(
        "host", (15, 0, 0, 55), "Hosts no longer tried", new="Hosts now tried", sent=True
    ),
    "header": Topic("request header", (76, 74, 70, 56), sent=True),
    "body": Topic("request field", (74, 76, 68, 68), sent=True),
    "message": Topic("part of the messages", (55, 62, 62, 71), new="New in messages", sent=True),
    "layout": Topic("order of roles", (0, 57, 57, 0)),
    "cache": Topic("prompt caching", (72, 78, 78, 45), joint=" "),
    "side": Topic("side request", (50, 0, 0, 50)),
    "size": Topic("size in tokens", (0, 28, 0, 0)),
    "prompt": Topic("prompt text", (40, 41, 41, 40)),
    "description": Topic("tool description", (0, 31, 31, 0)),
    "result": Topic("wording of tool results", (0, 34, 34, 0)),
    "length": Topic("length of tool results", (0, 20, 0, 0)),
    "server": Topic("MCP server", (89, 86, 40, 51), "MCP servers no longer reached", joint=" "),
    "mcp": Topic("MCP message or field", (62, 66, 45, 43)),
    "argument": Topic("MCP arguments", (0, 80, 80, 0), joint=" "),
    "environment": Topic("environment variable", (73, 54, 40, 38), joint=": "),
    "payload": Topic("hook input field", (84, 67, 36, 29)),
    "order": Topic("order of hooks", (0, 65, 65, 0)),
    "event": Topic("output event or field", (83, 69, 42, 39)),
    "count": Topic("number of output events", (0, 53, 53, 0)),
    "shown": Topic("text in the output", (75, 55, 30, 35), "No longer in the output"),
    "stdout": Topic("line on stdout", (63, 0, 0, 63), new="New on stdout"),
    "stderr": Topic("line on stderr", (33, 0, 0, 52), new="New on stderr"),
    "log": Topic("session log record or field", (77, 59, 27, 24)),
    "file": Topic("file", (53, 51, 37, 37), "Files no longer written", new="Files now written"),
    "method": Topic("protocol call", (0, 87, 0, 0), changed="Protocol calls end differently"),
    "reply": Topic("field in protocol replies", (79, 55, 22, 19)),
    "offered": Topic("protocol method", (85, 0, 0, 18), joint=" "),
    "schema": Topic("protocol schema", (57, 51, 12, 11), "Gone from the protocol schema"),
    "setting": Topic("default or setting", (56, 65, 25, 16), changed="Defaults changed"),
    "catalog": Topic("model or command on offer", (55, 47, 21, 23), joint=" "),
    "feature": Topic("feature key", (61, 48, 20, 17)),
    "command": Topic("command or flag", (86, 71, 23, 25), "Gone from --help", joint=" "),
    "telemetry": Topic("OpenTelemetry name", (70, 0, 0, 15)),
    "variable": Topic("variable in the binary", (49, 0, 0, 9)),
    "help": Topic("help text", (0, 8, 8, 0)),
}
UNKNOWN = Topic("fact", (50, 30, 20, 10))
