"""`ask`, `answers` and `tell` as MCP tools, for a task whose sandbox blocks the daemon's socket."""

from clivet_runtime import render
from clivet_runtime.client import Client
from clivet_runtime.hosts.mcp import Tool


def conversation(client: Client) -> list[Tool]:
    return [
        Tool(
            "ask",
            "Ask whoever gave you this task a question. Returns at once: carry on with what you "
            "can, or end your turn. The answer comes as a message.",
            {"question": "The question, complete in itself."},
            lambda given, _: render.asked(client.ask(given["question"])),
        ),
        Tool(
            "answers",
            "List the questions that you have asked, and any answers.",
            {},
            lambda *_: render.answers(client.answers()),
            read_only=True,
        ),
        Tool(
            "tell",
            "Pass a note to a sibling task. It is not woken, and your parent gets a copy.",
            {"task": "The other task's id or name.", "note": "What it should know."},
            lambda given, _: render.told(client.tell(given["task"], given["note"])),
        ),
    ]
