"""Turns a session's updates into signals. No I/O."""

from collections.abc import Callable

from clivet_runtime.agents.turns import Turns, summary
from clivet_runtime.clis.signals import Usage
from clivet_runtime.clis.transport import Message

_SIGNS_OF_LIFE = {"agent_thought_chunk", "plan"}
_BOOKKEEPING = {
    *("available_commands_update", "config_option_update", "current_mode_update"),
    *("session_info_update", "user_message_chunk"),
}


class Stream:
    def __init__(self, turns: Turns, active: Callable[[], None]) -> None:
        self.turns = turns
        self.refusals: dict[str, str] = {}
        """Why the tier refused a call, until the call ends."""
        self.calls: dict[str, Message] = {}
        """All that is known of each call that has not ended. An update holds only what changed."""
        self._active = active
        self._chunks: list[str] = []
        self._message: str | None = None

    def feed(self, kind: str, update: Message) -> None:
        match kind:
            case "agent_message_chunk":
                if (message := update.get("messageId")) != self._message:
                    self.flush()
                self._message = message
                self._chunks.append(update["content"].get("text", ""))
                self._active()
            case "tool_call" | "tool_call_update":
                self.note_call(update, new=kind == "tool_call")
            case "usage_update":
                pass  # It tells how full the context is, and not what was spent.
            case _ if kind in _SIGNS_OF_LIFE:
                self._active()
            case _ if kind not in _BOOKKEEPING and not kind.startswith("_"):
                self.turns.unknown(kind)

    def flush(self) -> None:
        """The message that was being streamed is whole."""
        self.turns.say("".join(self._chunks))
        self._chunks.clear()

    def note_call(self, update: Message, *, new: bool) -> None:
        key = update["toolCallId"]
        if not (new or key in self.calls):
            return
        self.flush()
        call = self.calls.setdefault(key, {"name": tool_name(update)})
        call |= {name: value for name, value in update.items() if value and name != "name"}
        status = call.get("status", "pending")
        # A call can be announced while the model is still writing its arguments.
        if key not in self.turns.tools and status != "pending":
            self.turns.start_tool(key, call["name"], detail(call))
        if status in ("completed", "failed"):
            del self.calls[key]
            self.turns.withdraw(key)
            refusal = self.refusals.pop(key, None)
            self.turns.end_tool(key, status == "failed" or bool(refusal), refusal)
        else:
            self._active()


def tool_name(call: Message) -> str:
    """The protocol has no field for it, but a first title of one word is the name."""
    title = call.get("name") or call.get("title") or ""
    return title if title and len(title.split()) == 1 else call.get("kind") or "tool"


def detail(call: Message) -> str:
    return summary(call.get("rawInput") or call.get("title") or "")


def usage(reply: Message) -> Usage | None:
    """What a turn spent, if the agent's reply to the prompt says."""
    if not (spent := reply.get("usage")):
        return None
    cached = spent.get("cachedReadTokens") or 0
    read = (spent.get("inputTokens") or 0) + cached + (spent.get("cachedWriteTokens") or 0)
    written = (spent.get("outputTokens") or 0) + (spent.get("thoughtTokens") or 0)
    # Some agents count the cached tokens among the input, and only the total shows it.
    return Usage(spent.get("totalTokens", read + written) - written, written, cached)
