"""Turns what Grok says about a session into signals. No I/O."""

import re
from collections.abc import Callable

from clivet_runtime.agents.turns import READ_ONLY, Turns, blocked_by_hook, summary
from clivet_runtime.clis.signals import MessageRead, MessageRefused, Notice, TurnStatus, Usage
from clivet_runtime.clis.transport import Message

_SIGNS_OF_LIFE = {"agent_thought_chunk", "tool_call_delta_chunk", "subagent_progress", "plan"}
_TICKS_PER_USD = 10**10
_BOOKKEEPING = re.compile(
    r"_x\.ai/(mcp|models|session|sessions|settings|announcements)[/_]|(hook|auto_compact|memory)_"
    r"|(available_commands|config_option|current_mode|session_info)_update|background_tasks"
    r"|pending_interaction|session_summary_generated|last_turn_summary|user_message_chunk"
    r"|response_started|reasoning_completed|image_compressed"
)


def tool_of(call: Message) -> tuple[str, Message]:
    """A call's name and arguments. An MCP call is unwrapped (grok-tool-updates)."""
    name = call.get("_meta", {}).get("x.ai/tool", {}).get("name") or call.get("title", "")
    arguments = call.get("rawInput")
    if not isinstance(arguments, dict):
        return name, {"input": arguments}
    if name == "use_tool" and isinstance(arguments.get("tool_input"), dict):
        return arguments.get("tool_name", name), arguments["tool_input"]
    return name, {key: value for key, value in arguments.items() if key != "variant"}


def _usage(tokens: Message) -> Usage:
    cached = tokens.get("cache_read_input_tokens", 0)
    uncached = tokens.get("input_tokens", 0) + tokens.get("cache_creation_input_tokens", 0)
    return Usage(uncached + cached, tokens.get("output_tokens", 0), cached)


class Stream:
    def __init__(self, turns: Turns, active: Callable[[], None]) -> None:
        self.turns = turns
        self.session = ""
        self.prompts: dict[str, str] = {}
        """Our ids of the prompts that the model has not yet read, by Grok's."""
        self.accepted: set[str] = set()
        self.refusals: dict[str, str] = {}
        self.wakers: set[str] = set()
        """Finished background work, each piece of which is to get a turn of its own."""
        self.has_mcp = False
        self.mcp_ready = False
        self._active = active
        self._prompt: str | None = None
        self._chunks: list[str] = []
        self._attempt: int | None = None
        self._retried = False
        self._blocked: str | None = None
        self._gave_up: str | None = None

    def feed(self, kind: str, params: Message) -> None:
        update = params.get("update", {})
        if params.get("_meta", {}).get("isReplay"):
            return
        if kind == "response_completed" and update.get("usage"):  # A sub-agent's counts too.
            self.turns.emit(_usage(update["usage"]))
        if kind == "interaction_resolved":
            self.turns.withdraw(update["tool_call_id"])
        elif kind == "_x.ai/mcp_initialized":
            self.mcp_ready = True
        elif self.session and params.get("sessionId", self.session) != self.session:
            self._active()  # A sub-agent, whose end is not ours (child-end-is-shared).
        elif kind == "_x.ai/queue/changed":
            self._queue(params)
        else:
            self._update(kind, update, params)

    def _queue(self, queue: Message) -> None:
        running = queue.get("runningPromptId")
        waiting = {entry["id"] for entry in queue.get("entries", ())}
        self.accepted |= {key for key in self.prompts if key in waiting or key == running}
        if running and running != self._prompt:
            self._prompt = running
            self.wakers = {key for key in self.wakers if not running.endswith(key)}
            self.turns.due.discard(running)
            self.turns.start()

    def _update(self, kind: str, update: Message, params: Message) -> None:
        match kind:
            case "agent_message_chunk":
                attempt = params.get("_meta", {}).get("streamStartMs")
                # A broken response's last chunks can follow the notice (grok-retry-keeps-text).
                if self._retried and attempt != self._attempt:
                    self._chunks.clear()
                self._attempt = attempt
                self._chunks.append(update["content"].get("text", ""))
                self._active()
            case "response_completed":  # One prompt can draw several (grok-two-answers).
                self._answered()
            case "tool_call":
                name, arguments = tool_of(update)
                self.turns.start_tool(update["toolCallId"], name, summary(arguments))
            case "tool_call_update":
                self._tool_update(update)
            case "turn_completed":
                self._end(update)
            case "model_changed":
                self.turns.choose(update["model_id"], update.get("reasoning_effort"))
            case "task_backgrounded":
                self.turns.set_work(self.turns.work | {update["task_id"]: update["command"]})
            case "subagent_spawned":
                self.turns.set_work(
                    self.turns.work | {update["subagent_id"]: update["description"]}
                )
            case "task_completed":
                self._end_work(update["task_snapshot"]["task_id"], update)
            case "subagent_finished":
                self._end_work(update["subagent_id"], update)
            case "workflow_updated":
                self._workflow(update)
            case "scheduled_task_created":
                self.turns.notice(
                    "Grok scheduled a prompt, which will not run once the task is idle"
                )
            case "image_dropped":
                self.turns.emit(Notice(f"Grok dropped an image: {update.get('notes')}"))
            case "monitor_event":
                self._active()
            case "retry_state":
                if update.get("type") == "retrying":
                    self._retried = True
                    self.turns.emit(Notice(f"retrying a model request: {update.get('reason')}"))
                else:
                    self._gave_up = update.get("reason") or update.get("message")
            case "_x.ai/mcp/init_progress":
                self.has_mcp = True
            case _ if kind in _SIGNS_OF_LIFE:
                self._active()
            case _ if not _BOOKKEEPING.match(kind):
                self.turns.unknown(kind)

    def _answered(self) -> None:
        if message := self.prompts.pop(self._prompt or "", None):
            self.turns.emit(MessageRead(message))
        self.turns.say("".join(self._chunks))
        self._chunks.clear()
        self._retried = False

    def _tool_update(self, update: Message) -> None:
        call, status = update["toolCallId"], update.get("status")
        if status not in ("completed", "failed"):
            self._active()
            return
        refusal = self.refusals.pop(call, None)
        if status == "failed" and not refusal:
            parts = (part.get("content", {}) for part in update.get("content") or ())
            text = "\n".join(part.get("text", "") for part in parts)
            if "Auto mode blocked" in text or "Denied by permission policy" in text:
                refusal = text
            elif self.turns.read_only and "Tool not found" in text:
                refusal = READ_ONLY
        self.turns.end_tool(call, status == "failed", refusal)

    def forget_prompt(self, key: str) -> None:
        """Leave a prompt unread, however its turn ends."""
        self.prompts.pop(key, None)

    def refuse_prompt(self, key: str, reason: str | None) -> None:
        if message := self.prompts.pop(key, None):
            self._blocked = blocked_by_hook(reason)
            self.turns.emit(MessageRefused(message, self._blocked))

    def _end(self, update: Message) -> None:
        self._answered()
        self._bill(update.get("usage") or {})
        self.turns.may_wake |= bool(self.wakers)
        gave_up, self._gave_up = self._gave_up, None
        reason = update["stop_reason"]
        status: TurnStatus = "failed"
        if self._blocked:
            reason, self._blocked = self._blocked, None
        elif reason in ("end_turn", "cancelled"):
            status = "completed" if reason == "end_turn" else "aborted"
        error = update.get("agent_result") or gave_up or reason
        self.turns.end(status, error if status == "failed" else None)

    def _bill(self, usage: Message) -> None:
        if ticks := usage.get("costUsdTicks"):
            self.turns.emit(Usage(cost_usd=ticks / _TICKS_PER_USD))
        # These are the server's names. Among several, a sub-agent's cannot be told from ours.
        if len(models := list(usage.get("modelUsage", ()))) == 1:
            self.turns.answered_by = models[0]

    def _workflow(self, update: Message) -> None:
        """A workflow is work also between two of its agents."""
        run = update["run_id"]
        self._active()
        if update["status"] == "active":
            self.turns.set_work(self.turns.work | {run: f"the workflow {update['name']}"})
        elif run in self.turns.work:
            if update["status"] != "complete":
                self.turns.emit(Notice(f"the workflow {update['name']} is {update['status']}"))
            self.wakers.add(f"{run}-{update['revision']}")
            self.turns.may_wake = True
            self.turns.end_work(run)

    def _end_work(self, key: str, update: Message) -> None:
        # The turn that it wakes is named after it, and may have been announced already.
        if update.get("will_wake") and not (self._prompt or "").endswith(key):
            self.wakers.add(key)
            self.turns.may_wake = True
        self.turns.end_work(key)
