"""Turns what Codex says about a thread into signals. No I/O."""

import re
from collections.abc import Callable, Iterable

from clivet_runtime.agents.turns import READ_ONLY, Turns, blocked_by_hook, summary
from clivet_runtime.clis.signals import Blocked, MessageRead, Notice, TurnStatus, Usage
from clivet_runtime.clis.transport import Message, decode

_STATUSES: dict[str, TurnStatus] = {"completed": "completed", "interrupted": "aborted"}
_MODEL_ITEMS = {"agentMessage", "reasoning", "plan"}
_INPUT_ITEMS = {"userMessage", "hookPrompt", "contextCompaction"}
_SCRIPT_TOOLS = ("exec", "wait")
_BLOCKING = ("blocked", "stopped")
_BOOKKEEPING = re.compile(
    r"(account|app|hook|remoteControl|skills|thread|modelProvider|autoApprovalReview)/|turn/"
    r"(diff|plan|moderationMetadata)|model/(verification|safety)|item/autoApprovalReview/started"
    r"|deprecationNotice|guardianWarning"
)
_WITHHELD = re.compile(r"unsupported call|TypeError: tools\.\w+ is not a function")
_REFUSED_BY_CODEX = re.compile(
    r"(patch rejected|\w+ failed.*Rejected\(|approval policy is|MCP tool call requires approval).*"
)
_REFUSED_BY_SANDBOX = re.compile(
    r"^.*(read-only file system|operation not permitted).*", re.MULTILINE | re.IGNORECASE
)


def _call(item: Message) -> tuple[str, str] | None:
    """The tool's name and main argument, for an item that is a tool call."""
    match item["type"]:
        case "commandExecution":
            actions = item.get("commandActions") or []
            whole = len(actions) == 1 and actions[0].get("type") == "unknown"
            return "exec_command", actions[0]["command"] if whole else item["command"]
        case "fileChange":
            return "apply_patch", ", ".join(change["path"] for change in item["changes"])
        case "mcpToolCall":
            return f"mcp__{item['server']}__{item['tool']}", summary(item["arguments"])
        case "collabAgentToolCall" | "dynamicToolCall":
            return item["tool"], summary(item.get("prompt") or item.get("arguments") or "")
        case "webSearch" | "imageView" | "imageGeneration" as name:
            return name, item.get("query") or item.get("path") or ""
    return None


class Stream:
    def __init__(self, turns: Turns, sandboxed: bool, active: Callable[[], None]) -> None:
        self.turns = turns
        self.thread = ""
        self.turn: str | None = None
        self.ended: dict[str, TurnStatus] = {}
        self.children: dict[str, str] = {}
        """The running turn of each of Codex's own sub-agents, by its thread."""
        self.unread: set[str] = set()
        self.blocked: dict[str, str] = {}
        """What a hook said to a message, by the turn, until the model responds in that turn."""
        self.patches: dict[str, list[Message]] = {}
        self._sandboxed, self._active = sandboxed, active
        self.saved: list[str] = []
        """The messages in the history that no response has followed. A resume shows them too."""
        self._commands: dict[str, str] = {}
        self._spawned: set[str] = set()
        self._reported: set[str] = set()
        self._unreported: dict[str, tuple[str, str]] = {}
        self._rerouted_from: str | None = None
        self._responded: set[str] = set()
        self._totals: dict[str, Message] = {}
        self._fresh_replies = 0  # Those of a response that may still break off.
        self._refused: set[str] = set()  # This turn's calls whose refusal their own item told.
        self._has_goal = False

    def feed(self, method: str, params: Message) -> None:
        thread = params.get("threadId") or self.thread
        if method in ("item/started", "item/completed") and params["item"]["type"] == "fileChange":
            self._keep_patch(params["item"], method == "item/started")
        if method == "item/started" and params["item"]["type"] not in _INPUT_ITEMS:
            self._responded.add(thread)
        if method == "thread/tokenUsage/updated":
            self._usage(thread, params)
        elif method == "item/autoApprovalReview/completed":
            self._review(params)
        elif self.thread and thread != self.thread:
            self._child(method, thread, params)
        elif method in ("item/started", "item/completed"):
            self._item(params["item"], method == "item/started")
        elif method.startswith("item/") and not _BOOKKEEPING.match(method):
            self._active()
        else:
            self._event(method, params)

    def confirm(self, message: str) -> None:
        if message in self.unread:
            self.unread.remove(message)
            self.turns.emit(MessageRead(message))

    def confirm_saved(self) -> None:
        for message in self.saved:
            self.confirm(message)
        self.saved.clear()

    def feed_log(self, records: Iterable[Message]) -> None:
        """Report the calls that only the log shows (codex-refusal-has-no-item)."""
        for payload in (record.get("payload", {}) for record in records):
            call, kind = payload.get("call_id"), payload.get("type", "")
            if call in self._reported:
                continue
            if kind in ("function_call", "custom_tool_call"):
                detail = payload.get("input") or summary(decode(payload["arguments"].encode()))
                self._unreported[call] = payload["name"], detail
            elif kind.endswith("_call_output") and call in self._unreported:
                name, detail = self._unreported.pop(call)
                refusal = self._refusal(payload["output"])
                # Code mode's script is only a wrapper around calls that have items of their own.
                if name in _SCRIPT_TOOLS and refusal and self._refused:
                    self._refused.pop()
                elif name not in _SCRIPT_TOOLS or refusal:
                    self.turns.report(call, name, detail, refusal)

    def _usage(self, thread: str, params: Message) -> None:
        """Codex repeats itself, and begins a resumed thread with what it had spent before."""
        total, last = params["tokenUsage"]["total"], params["tokenUsage"]["last"]
        is_new = (
            total != self._totals[thread] if thread in self._totals else thread in self._responded
        )
        if is_new:
            self.turns.emit(
                Usage(last["inputTokens"], last["outputTokens"], last["cachedInputTokens"])
            )
            if thread == self.thread:
                self._fresh_replies = 0
        self._totals[thread] = total

    def _refusal(self, output: str | list[Message]) -> str | None:
        text = output if isinstance(output, str) else "\n".join(p.get("text", "") for p in output)
        error = text.rpartition("Script error:\n")[2]
        if self.turns.read_only and _WITHHELD.match(error):
            return READ_ONLY
        found = _REFUSED_BY_CODEX.match(error)
        if not found and self._sandboxed and "exited with code 0" not in text[:200]:
            found = _REFUSED_BY_SANDBOX.search(text[:20_000])
        return found[0][:500] if found else None

    def _event(self, method: str, params: Message) -> None:
        match method:
            case "turn/started":
                self.turn, self._refused = params["turn"]["id"], set()
                self.turns.start()
            case "turn/completed":
                self._end(params["turn"])
            case "thread/goal/updated" | "thread/goal/cleared":
                self._has_goal = params.get("goal", {}).get("status") == "active"
            case "hook/completed":
                run = params["run"]
                if run["eventName"] == "userPromptSubmit" and run["status"] in _BLOCKING:
                    said = " ".join(entry["text"] for entry in run["entries"])
                    self.blocked[params["turnId"]] = blocked_by_hook(said)
            case "serverRequest/resolved":
                self.turns.withdraw(str(params["requestId"]))
            case "model/rerouted":
                self._rerouted_from = self._rerouted_from or self.turns.model
                self.turns.choose(params["toModel"], self.turns.effort)
            case "error":
                if params.get("willRetry"):
                    self.turns.retract(self._fresh_replies)
                    self._fresh_replies = 0
                    self.turns.emit(Notice(f"retrying: {params['error']['message']}"))
            case "warning" | "configWarning":
                self.turns.emit(Notice(params.get("message") or params["summary"]))
            case "mcpServer/startupStatus/updated":
                if params["status"] == "failed":
                    why = params.get("error")
                    self.turns.emit(Notice(f"the MCP server {params['name']} did not load: {why}"))
            case _ if not _BOOKKEEPING.match(method):
                self.turns.unknown(method)

    def _item(self, item: Message, started: bool) -> None:
        key, call = item["id"], _call(item)
        if item["type"] == "userMessage" and not started:
            self.saved.append(item.get("clientId") or "")
            self._fresh_replies = 0
        elif started and (call or item["type"] in _MODEL_ITEMS):
            # Only a later response proves that a saved message was read (codex-steer-receipt).
            self.confirm_saved()
            self.blocked.pop(self.turn or "", None)
        if call and started:
            self._reported.add(key)
            self.turns.start_tool(key, *call)
            if item["type"] == "commandExecution":
                self._commands[key] = call[1]
        elif call:
            self._end_call(item)
        elif item["type"] == "agentMessage" and not started:
            commentary = item.get("phase") == "commentary"
            self.turns.say(item["text"], "commentary" if commentary else None)
            self._fresh_replies += bool(item["text"].strip()) and not commentary
        elif item["type"] == "subAgentActivity" and item["kind"] == "started":
            self._expect_child(item["agentThreadId"])
        else:
            self._active()

    def _end_call(self, item: Message) -> None:
        failed = item.get("status") in ("failed", "declined")
        output = item.get("aggregatedOutput") or (item.get("error") or {}).get("message") or ""
        refusal = self._refusal(output) if failed else None
        if refusal or item.get("status") == "declined":
            self._refused.add(item["id"])
        self.turns.end_tool(item["id"], failed, refusal)
        self._commands.pop(item["id"], None)
        self.turns.end_work(item["id"])
        if item.get("tool") == "spawnAgent":
            for thread in item["receiverThreadIds"]:
                self._expect_child(thread)

    def _end(self, turn: Message) -> None:
        status = self.ended[turn["id"]] = _STATUSES.get(turn["status"], "failed")
        self.turn = None
        self.turns.set_work(self.turns.work | self._commands)
        if status == "completed" and turn["id"] in self.blocked:  # The hook cut it short.
            self.turns.end("failed", self.blocked[turn["id"]])
        else:
            self.turns.end(status, (turn.get("error") or {}).get("message"))
        # Codex opens turn after turn until the model has met its goal.
        self.turns.may_wake |= self._has_goal and status == "completed"
        if self._rerouted_from:  # It lasts for one turn (codex-reroute-one-turn).
            self.turns.choose(self._rerouted_from, self.turns.effort)
            self._rerouted_from = None

    def _child(self, method: str, thread: str, params: Message) -> None:
        """A sub-agent shares the connection, and its end is not ours (child-end-is-shared)."""
        self._active()
        if method == "turn/started":
            self._start_child(thread)
            self.children[thread] = params["turn"]["id"]
        elif method == "turn/completed":
            self.children.pop(thread, None)
            self.turns.end_work(thread)
        elif method == "serverRequest/resolved":
            self.turns.withdraw(str(params["requestId"]))

    def _expect_child(self, thread: str) -> None:
        """Our turn can end before a new sub-agent's has started."""
        if thread not in self._spawned:
            self._start_child(thread)

    def _start_child(self, thread: str) -> None:
        self._spawned.add(thread)
        self.turns.set_work(self.turns.work | {thread: "a built-in sub-agent"})

    def _keep_patch(self, item: Message, started: bool) -> None:
        if started:
            self.patches[item["id"]] = item["changes"]
        else:
            self.patches.pop(item["id"], None)

    def _review(self, params: Message) -> None:
        review, action = params["review"], params["action"]
        if review["status"] in ("denied", "timedOut"):
            self._reported.add(params.get("targetItemId") or "")
            self._refused.add(params.get("targetItemId") or "")
            reason = review.get("rationale") or "the automatic reviewer said no"
            self.turns.emit(Blocked(action["type"], summary(action), reason))
