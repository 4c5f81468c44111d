"""Turns what Claude Code says about a conversation into signals. No I/O."""

import json
import re
from collections.abc import Callable

from clivet_clis.claude.protocol import kind_of
from clivet_clis.claude.reply import Reply
from clivet_clis.claude.tiers import WITHHELD
from clivet_clis.claude.usage import Meter
from clivet_runtime.agents.turns import READ_ONLY, Turns, blocked_by_hook, summary
from clivet_runtime.clis.signals import (
    MessageRead,
    MessageRefused,
    Notice,
    SessionOpened,
    TurnStatus,
)
from clivet_runtime.clis.transport import Message

# Versions such as 2.1.296 tell of a blocked prompt only in words (blocked-message-comes-back).
_BLOCK_NOTICE = re.compile(
    r"(?s)(?:UserPromptSubmit operation blocked|Operation stopped) by hook:?"
    r"(.*?)(?:\n\nOriginal prompt:|\Z)"
)
_SIGNS_OF_LIFE = {"tool_progress", "system/task_progress", "system/thinking_tokens"}
_BOOKKEEPING = {
    *("auth_status", "control_response", "keep_alive", "rate_limit_event", "tool_use_summary"),
    *("system/commands_changed", "system/compact_boundary", "system/hook_progress"),
    *("system/hook_response", "system/hook_started", "system/notification", "system/status"),
    *("system/task_started", "system/task_updated", "system/task_summary"),
}


class Stream:
    def __init__(
        self,
        turns: Turns,
        session: str,
        mode: str,
        active: Callable[[], None],
        resumed: bool = False,
    ) -> None:
        self.turns = turns
        self.queued: dict[str, str] = {}
        """Our ids of the messages that no turn has taken, by their uuid."""
        self.accepted: set[str] = set()
        self.answered = False
        """Whether the session has taken any input in this process."""
        self._session, self._mode, self._active = session, mode, active
        # Our ids of the messages that a turn has taken and no response has followed, by uuid.
        self._taken: dict[str, str] = {}
        self._opening: dict[str, str] = {}
        self._closed: set[str] = set()  # Those of them that Claude Code is already done with.
        self._blocked: str | None = None  # What a hook has said since the last response.
        self._refusals: dict[str, str] = {}
        self._reply = Reply(turns)
        self._meter = Meter(turns.emit, resumed)

    def expect(self, uuid: str, message: str) -> None:
        self.queued[uuid] = message
        self.turns.expect(uuid)

    def refused(self, call: str, reason: str) -> None:
        """Note why a call is about to fail."""
        self._refusals[call] = reason

    def feed(self, message: Message) -> None:
        kind = kind_of(message)
        if kind == "assistant":
            self._meter.response(message["message"].get("id", ""), message["message"].get("usage"))
        if message.get("parent_tool_use_id") or kind in _SIGNS_OF_LIFE:
            self._active()
            return
        match kind:
            case "command_lifecycle":
                self._lifecycle(message["command_uuid"], message["state"])
            case "system/init":
                self._init(message)
            case "stream_event":
                self.turns.start()
                self._active()
                self._event(message["event"])
            case "assistant":
                self._assistant(message["message"])
            case "user":
                self._tool_results(message["message"]["content"])
            case "result":
                self._result(message)
            case "system/session_state_changed":
                self._state(message["state"])
            case "system/background_tasks_changed":
                tasks = (task for task in message["tasks"] if not task.get("ambient"))
                self.turns.set_work({task["task_id"]: task["description"] for task in tasks})
            case "system/task_notification":
                self.turns.may_wake |= not self.turns.running and message["status"] != "stopped"
            case "system/permission_denied":
                self.refused(message["tool_use_id"], message.get("message") or "refused")
            case "system/informational" if message.get("prevent_continuation"):
                if outcome := message.get("prompt_submit_outcome"):
                    self._blocked = blocked_by_hook(outcome.get("reason"))
                elif told := _BLOCK_NOTICE.match(message["content"]):
                    self._blocked = blocked_by_hook(told[1].strip())
            case "system/informational":
                self.turns.emit(Notice(message["content"]))
            case "system/model_fallback" | "system/model_refusal_fallback":
                self._fall_back(message, refused=kind != "system/model_fallback")
            case "system/api_retry":
                self.turns.emit(Notice(f"retrying a model request: {message.get('error')}"))
            case _ if kind not in _BOOKKEEPING:
                self.turns.unknown(kind)

    def _lifecycle(self, uuid: str, state: str) -> None:
        if uuid not in self.queued:
            if uuid in self._taken or uuid in self._opening:
                self._closed.add(uuid)
            return
        self.accepted.add(uuid)
        if state == "queued":
            return
        message = self.queued.pop(uuid)
        self.turns.due.discard(uuid)
        if state == "started":
            if not self.answered:
                self.answered = True
                self.turns.emit(SessionOpened(self._session))
            (self._taken if self.turns.running else self._opening)[uuid] = message
            self.turns.start()

    def _init(self, message: Message) -> None:
        self.turns.choose(message["model"], self.turns.effort)
        # A resume can run an empty turn of its own before it takes ours (claude-empty-result).
        if self.answered and not self.queued:
            self.turns.start()
        for server in message.get("mcp_servers", ()):
            if server.get("status") == "failed":
                self.turns.notice(f"the MCP server {server['name']} did not load")
        if (mode := message["permissionMode"]) != self._mode:
            self.turns.notice(f"Claude Code is in {mode} mode, not {self._mode}")
        if not message["tools"]:
            self.turns.notice("Claude Code offers its model no tools")

    def _event(self, event: Message) -> None:
        self._reply.event(event)
        if event["type"] == "message_delta":
            self._meter.response(self._reply.id, event.get("usage"))

    def _fall_back(self, notice: Message, refused: bool) -> None:
        model = notice["fallback_model"]
        if notice.get("scope") != "local":  # Else it is a sub-agent's.
            self.turns.choose(model, self.turns.effort)
            self._reply.stop("refusal" if refused else None)
        why = " after a refusal" if refused else ""
        self.turns.emit(Notice(f"Claude Code fell back to {model}{why}"))

    def _assistant(self, reply: Message) -> None:
        if reply.get("model") == "<synthetic>":
            return
        self.turns.start()
        # The hook's notice names no message, but Claude Code closes a blocked one at once.
        self._settle_block()
        self._confirm(self._opening)
        self._confirm(self._taken)
        named = reply.get("model")
        asked = (self.turns.model or "").removesuffix("[1m]")
        self.turns.answered_by = None if named == asked else named
        self._reply.begin(reply.get("id", ""))
        self._reply.stop(reply.get("stop_reason"))
        for block in reply["content"]:
            if block["type"] == "text":
                self._reply.text(block["text"])
            elif block["type"] == "tool_use":
                self._reply.call()
                self.turns.start_tool(block["id"], block["name"], summary(block["input"]))

    def _tool_results(self, content: str | list[Message]) -> None:
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_result":
                call, failed = block["tool_use_id"], bool(block.get("is_error"))
                refusal = self._refusals.pop(call, None)
                if failed and "No such tool" in str(block["content"]) and call in self.turns.tools:
                    name = self.turns.tools[call].name
                    refusal = READ_ONLY if self.turns.read_only else WITHHELD.get(name)
                self.turns.end_tool(call, failed, refusal)

    def _result(self, result: Message) -> None:
        status: TurnStatus = "completed"
        error = None
        if str(result.get("terminal_reason")).startswith("aborted"):
            status = "aborted"
        elif result["is_error"]:  # An API failure has the subtype "success" (claude-api-error).
            status = "failed"
            error = result.get("result") or "; ".join(result.get("errors", ())) or result["subtype"]
        elif self._blocked:  # The model was never asked, and Claude Code calls that a success.
            status, error = "failed", self._blocked
            self._closed.update(self._opening, self._taken)
        self._settle_block()
        # What a turn has taken is in the log however it ended, and a resume shows it to the model.
        self._confirm(self._opening)
        self._confirm(self._taken)
        self._reply.end_turn()
        if result.get("structured_output") is not None:
            self.turns.conclude(json.dumps(result["structured_output"], ensure_ascii=False))
        self._meter.bill(result)
        self.turns.end(status, error)

    def _state(self, state: str) -> None:
        """Claude Code stays busy from one turn to the next if a notice is waiting."""
        if state == "idle":
            self.turns.due.discard("busy")
        elif self.answered:
            self.turns.expect("busy")

    def _settle_block(self) -> None:
        if self._blocked:
            for messages in (self._opening, self._taken):
                for uuid in [uuid for uuid in messages if uuid in self._closed]:
                    self.turns.emit(MessageRefused(messages.pop(uuid), self._blocked))
        self._blocked = None
        self._closed.clear()

    def _confirm(self, messages: dict[str, str]) -> None:
        for message in messages.values():
            self.turns.emit(MessageRead(message))
        messages.clear()
