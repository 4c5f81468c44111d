"""Stored records in the form that clients get."""

from clivet_runtime import replies
from clivet_runtime.daemon.ledger import cut_fields
from clivet_runtime.daemon.records import Event, Question, Task
from clivet_runtime.daemon.store import Store


def status(store: Store, task: Task) -> replies.Status:
    """Without what only a running daemon knows of the task's process."""
    latest = store.events(task.id, tail=1) if task.working else []
    return {
        "id": task.id,
        "name": task.name,
        "agent": task.agent,
        "owner": task.owner,
        "parent": task.parent,
        "tier": task.tier,
        "state": task.state,
        "stalled": bool(task.stalled),
        "detached": bool(task.detached),
        "sandbox": bool(task.sandbox),
        "cwd": task.cwd,
        "session": task.session,
        "model": task.model or task.asked_model,
        "effort": task.effort or task.asked_effort,
        "created": task.created,
        "updated": task.updated,
        "turn": task.turn,
        "turn_started": task.turn_started,
        "tool_count": task.tool_count,
        "last_tool": task.last_tool,
        "notice": next((event.data["text"] for event in latest if event.kind == "notice"), None),
        "error": task.error,
        "usage": task.usage.view(),
        "turn_usage": task.turn_usage.view(),
        "max_tokens": task.max_tokens,
        "working": bool(task.working),
        "process": False,
        "stderr": "",
        "background": task.background,
        "running_tools": [],
        "children": [child.id for child in store.children(task.id)],
        "requests": [
            {"id": each.id, "task": each.task, "approver": each.approver, "summary": each.summary}
            for each in store.open_requests(task.id)
        ],
        "questions": [question(each) for each in store.questions(task.id) if each.answer is None],
    }


def question(record: Question) -> replies.Question:
    return {"id": record.id, "task": record.task, "text": record.text, "answer": record.answer}


def log_entry(event: Event) -> replies.LogEntry:
    return {
        "seq": event.seq,
        "task": event.task,
        "at": event.at,
        "kind": event.kind,
        "data": event.data,
        "cut": cut_fields(event.data),
    }
