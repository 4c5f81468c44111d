"""The daemon's replies as the lines that a model or a person reads."""

import time
lazy from collections.abc import Sequence

from clivet_runtime.text import count, cut_bytes, one_line, quoted
lazy from clivet_runtime import replies as r

REMINDER_LINES = 10
REMINDER_BYTES = 400


def label(task: str, name: str | None) -> str:
    return f"{task} ({name})" if name else task


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d{hours % 24:02}h"
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def model(name: object, effort: object) -> str:
    return one_line(f"{name or 'default model'}{f' at {effort}' if effort else ''}")


def tokens(total: int) -> str:
    if total < 1000:
        return str(total)
    return f"{total / 1000:.1f}k" if total < 999_950 else f"{total / 1e6:.2f}M"


def cost(used: r.Usage) -> str:
    """Empty if no CLI gave one. A plus sign says that some tokens have no price."""
    if (dollars := used["cost_usd"]) is None:
        return ""
    return f"${dollars:.{2 if dollars >= 0.1 else 4}f}{'+' if used['unpriced_tokens'] else ''}"


def usage(used: r.Usage, budget: int | None = None) -> str:
    of = f" of {tokens(budget)}" if budget else ""
    return ", ".join(filter(None, [f"{tokens(used['total_tokens'])}{of} tokens", cost(used)]))


def progress(task: r.Status, now: float | None = None) -> str:
    """One line on a task. It shows how long the turn has run only if it is given the time."""
    flags = [flag for flag in ("stalled", "detached", "sandbox") if task.get(flag)]
    parts = [task["state"], *flags, task["agent"], task["tier"]]
    parts.append(model(task["model"], task["effort"]))
    if task["turn"]:
        parts.append(f"turn {task['turn']}")
        if now and task["turn_started"] and task["state"] == "running":
            parts.append(duration(now - task["turn_started"]))
        parts.append(count(task["tool_count"], "tool call"))
    if task["usage"]["total_tokens"]:
        parts.append(usage(task["usage"], task["max_tokens"]))
    if task["background"]:
        parts.append(f"{task['background']} in the background")
    if task["questions"]:
        parts.append(count(len(task["questions"]), "open question"))
    if task["requests"]:
        parts.append(count(len(task["requests"]), "open approval"))
    if notice := task.get("notice"):
        parts.append(f"notice: {one_line(notice, 80)}")
    elif task["last_tool"]:
        parts.append(f"last: {one_line(task['last_tool'], 80)}")
    return f"{label(task['id'], task['name'])}: {', '.join(parts)}"


def status(task: r.Status, *, owner: bool = False) -> str:
    lines = [progress(task, time.time())]
    if owner:
        lines.append(f"  spawned by {task['owner']}")
    if task["error"]:
        lines.append(f"  cause: {one_line(task['error'], 400)}")
    if task["stalled"] and task["stderr"]:
        lines.append(f"  stderr: {one_line(task['stderr'][-400:], 400)}")
    lines += [f"  {open_question(question)}" for question in task["questions"]]
    lines += [
        f"  approval {request['id']} waits for {request['approver']}: {request['summary']}"
        for request in task["requests"]
    ]
    return "\n".join(lines)


def open_question(question: r.Question) -> str:
    return f"question {question['id']} from {question['task']}: {one_line(question['text'])}"


def reminder(lines: Sequence[str], total: int | None = None) -> str:
    """At most ten short lines. The last one counts those of `total` that are left out."""
    total = len(lines) if total is None else total
    if total > REMINDER_LINES:
        shown = lines[: REMINDER_LINES - 1]
        lines = [*shown, f"and {total - len(shown)} more"]
    return "\n".join(cut_bytes(line, REMINDER_BYTES) for line in lines)


def nothing_new(working: Sequence[r.Status], questions: Sequence[r.Question]) -> str:
    if working:
        lines = [progress(task, time.time()) for task in working]
        return reminder(["Nothing new yet. `dispatch wait` blocks until there is.", *lines])
    lines = [f"{open_question(each)} (answer with `dispatch reply`)" for each in questions]
    return reminder(["Nothing new, and nothing is running.", *lines])


def spawned(receipt: r.Spawned) -> str:
    task = label(receipt["id"], receipt["name"])
    lines = [f"Spawned {task}: {receipt['agent']}, tier {receipt['tier']}, in {receipt['cwd']}"]
    notes = [receipt["limits"], receipt["left_out"], receipt["delivery"]]
    return "\n".join(filter(None, [*lines, *notes]))


def sent(receipt: r.Sent) -> str:
    how = "joins the running turn" if receipt["joined"] else "opens a new turn"
    if receipt.get("queued"):
        how = "is queued until the running turn ends, since this agent cannot be steered"
    return f"Sent to {receipt['id']}: it {how} (tier {receipt['tier']}).\n{receipt['delivery']}"


def asked(receipt: r.Asked) -> str:
    return f"Asked {receipt['id']}. {receipt['route']}"


def answers(questions: Sequence[r.Question]) -> str:
    lines = [
        f"{each['id']}: {one_line(each['text'])}\n"
        + ("No answer yet." if each["answer"] is None else quoted("note", each["answer"]))
        for each in questions
    ]
    return "\n".join(lines) or "This task has asked nothing."


def told(receipt: r.Told) -> str:
    when = "now" if receipt["now"] else "with its next turn; it is not woken"
    return f"{receipt['id']} gets the note {when}. Your parent gets a copy."


def log_entry(entry: r.LogEntry) -> str:
    fields = " ".join(
        f"{key}={one_line(str(value))}"
        for key, value in entry["data"].items()
        if value not in (None, "", [])
    )
    clock = time.strftime("%H:%M:%S", time.localtime(entry["at"]))
    return f"{entry['seq']} {clock} {entry['kind']} {fields}".rstrip()


def offered_model(offer: r.Model) -> str:
    efforts = [
        f"{effort} (default)" if effort == offer["default_effort"] else effort
        for effort in offer["efforts"]
    ]
    parts = [
        f"{offer['id']} (default)" if offer["default"] else offer["id"],
        f"aliases: {', '.join(offer['aliases'])}" if offer["aliases"] else "",
        f"efforts: {', '.join(efforts)}" if efforts else "",
    ]
    return one_line("; ".join(filter(None, parts)), 400)
