"""The scripted model: a loopback server that speaks the vendors' wire formats."""

from clivet.model.replies import (
    Block,
    Fail,
    Hold,
    Mcp,
    Read,
    Reply,
    Response,
    Say,
    Shell,
    Subagent,
    Think,
    Tool,
    Usage,
    Verdict,
    Write,
)
from clivet.model.request import Entry, Request
from clivet.model.script import Rule

__all__ = [
    "Block",
    "Entry",
    "Fail",
    "Hold",
    "Mcp",
    "Read",
    "Reply",
    "Request",
    "Response",
    "Rule",
    "Say",
    "Shell",
    "Subagent",
    "Think",
    "Tool",
    "Usage",
    "Verdict",
    "Write",
]
