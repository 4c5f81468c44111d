"""The scripted model: a loopback server that speaks the vendors' wire formats."""

from clivet.model.replies import (
    Fail,
    Hold,
    Mcp,
    Read,
    Reply,
    Say,
    Shell,
    Subagent,
    Tool,
    Verdict,
    Write,
)
from clivet.model.request import Entry, Request
from clivet.model.script import Rule

__all__ = [
    "Entry",
    "Fail",
    "Hold",
    "Mcp",
    "Read",
    "Reply",
    "Request",
    "Rule",
    "Say",
    "Shell",
    "Subagent",
    "Tool",
    "Verdict",
    "Write",
]
