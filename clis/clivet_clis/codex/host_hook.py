"""The tool behind the plugin's after-tool hook. It lists news, and never starts the daemon."""

from collections.abc import Mapping
from typing import Any
lazy import json

lazy from clivet_runtime.client import Client
lazy from clivet_runtime.errors import DispatchError
lazy from clivet_runtime.hosts.mcp import Tool
lazy from clivet_runtime.hosts.reminder import reminder

SESSION_VARIABLE = "CODEX_THREAD_ID"


class Hook:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._reminded: dict[str, int] = {}
        self.tool = Tool(
            "remind",
            "Lists unread dispatch news for a hook.",
            {"session": "The session's id."},
            self._remind,
            read_only=True,
            hidden=True,
        )

    def _remind(self, given: Mapping[str, Any], meta: Mapping[str, Any]) -> str:
        # In a built-in sub-agent the hook's session is the root's, and only the call names its own.
        thread = str(meta.get("threadId") or given["session"])
        client = Client(env={**self._env, SESSION_VARIABLE: thread}, start=False)
        try:
            news = client.news(self._reminded.get(thread, 0), 0, keep_alive=False)["news"]
        except DispatchError, OSError:
            # A failure would be shown after every tool call, and a missed reminder is harmless.
            return "{}"
        if not news:
            return "{}"
        self._reminded[thread] = max(each["seq"] for each in news)
        context = reminder([each["line"] for each in news])
        output = {"hookEventName": "PostToolUse", "additionalContext": context}
        return json.dumps({"hookSpecificOutput": output})
