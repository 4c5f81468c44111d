"""Reading logs while the CLI writes them, checked against parsers that share nothing with ours."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from clivet_runtime import sessions

READS = 1000
READERS = 4
TURNS = 5


def plain_claude(record):
    content = record.get("message", {}).get("content")
    if record["type"] in ("user", "assistant") and isinstance(content, list):
        for block in content:
            if block["type"] == "text":
                yield record["type"], block["text"]
            elif block["type"] == "tool_use":
                yield "tool_call", block["input"]["command"]
            elif block["type"] == "tool_result":
                yield "tool_result", block["content"]
        if record["message"].get("stop_reason") == "end_turn":
            yield "turn_end", ""


def plain_codex(record):
    payload = record["payload"]
    item = payload.get("item", {})
    kind = item.get("type") or payload.get("type")
    if kind in ("UserMessage", "AgentMessage"):
        yield "user" if kind == "UserMessage" else "assistant", item["content"][0]["text"]
    elif kind in ("user_message", "agent_message"):
        yield "user" if kind == "user_message" else "assistant", payload["message"]
    elif kind == "function_call":
        yield "tool_call", json.loads(payload["arguments"])["cmd"]
    elif kind == "function_call_output":
        yield "tool_result", payload["output"]
    elif kind == "custom_tool_call":
        yield "tool_call", payload["input"]
    elif kind == "CommandExecution":
        yield "tool_call", item["command"][-1]
        yield "tool_result", item["aggregated_output"]
    elif kind == "custom_tool_call_output":
        yield "tool_result", "\n".join(part["text"] for part in payload["output"])
    elif kind == "task_complete":
        yield "turn_end", ""


def plain_grok(record):
    update = record["params"]["update"]
    kind = update["sessionUpdate"]
    if kind in ("user_message_chunk", "agent_message_chunk"):
        yield "user" if kind.startswith("user") else "assistant", update["content"]["text"]
    elif kind == "tool_call":
        yield "tool_call", update["rawInput"]["command"]
    elif update.get("status") == "completed":
        yield "tool_result", update["rawOutput"]["output_for_prompt"]
    elif kind == "turn_completed":
        yield "turn_end", ""


PLAIN = {"claude": plain_claude, "codex": plain_codex, "grok": plain_grok}


def plain_read(session):
    whole_lines = session.path.read_bytes().split(b"\n")[:-1]
    return [event for line in whole_lines for event in PLAIN[session.cli](json.loads(line))]


def ask(lab, *words):
    done = lab.run("dispatch", "sessions", *words, "--json", check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def outline(transcript):
    return [(event.kind, event.text) for event in transcript.events]


@pytest.mark.claim(
    "a7-concurrent",
    "A thousand parallel reads of a growing log all succeed, and each agrees with a plain parser.",
    topic="logs",
    limits="How often a half-written last line is met is noted in the evidence, but not judged.",
    timeout=120,
    controls=[{"set": {"tear": True}, "breaks": "whole"}],
)
def test_concurrent_reads(lab, raw, check, tear=False):
    cli = raw()
    cli.run("echo 'begun 😀'")
    cli.log()
    session = sessions.find(cli.cli, cli.session, lab.env)
    if tear:
        with session.path.open("ab") as log:
            log.write(b'{"torn\n')
    reads = []
    with ThreadPoolExecutor(READERS) as readers:
        for turn in range(TURNS):
            cli.prompt(f"Please run `seq {turn * 50}`.")
            batch = list(readers.map(lambda _: session.read(), range(READS // TURNS)))
            cli.finish()
            reads += batch
            if broken := [read.damage for read in batch if read.damage.undecodable]:
                break
    unfinished = sum(read.damage.unfinished for read in reads)
    note = f"{unfinished} of {len(reads)} reads met a half-written last line"
    if check("whole", not broken, f"wanted no damage; a read found {broken[:1]}", [note]):
        cli.log(TURNS + 1)
        final = plain_read(session)
        check.given(len({len(read.events) for read in reads}) > 1, "the log grew between reads")
        wrong = [read for read in map(outline, reads) if read != final[: len(read)] or not read]
        check("agree", not wrong, f"{len(wrong)} reads are not a start of the final log")


@pytest.mark.claim(
    "a8-cross-check",
    "What `dispatch sessions` prints agrees with a plain parser and with the file system.",
    topic="logs",
    controls=[{"set": {"command": "echo after"}, "breaks": "events"}],
)
def test_cross_check(lab, raw, check, command=None):
    cli = raw()
    cli.run("printf 'tab\\there 汉字 😀'")
    cli.run("echo 'a \"quoted\" line'")
    cli.log(2)
    session = sessions.find(cli.cli, cli.session, lab.env)
    smallest = session.path.stat().st_size
    printed = [(e["kind"], e["text"]) for e in ask(lab, "read", cli.session, "--all")]
    if command:
        cli.run(command)
        cli.log(3)
    plain = plain_read(session)
    check.given(len(plain) >= 10, "the plain parser found both turns")
    check("events", printed == plain, f"wanted {plain}; it printed {printed}")
    (row,) = ask(lab, "list")
    sized = smallest <= row["size"] <= session.path.stat().st_size
    check(
        "listed", sized and (row["id"], row["path"]) == (cli.session, str(session.path)), str(row)
    )


@pytest.mark.claim(
    "a4-goals",
    "The goals that a running Codex holds are listed newest first, and by thread or status.",
    clis=["codex"],
    topic="logs",
    limits="The bounds of 1 to 200 rows are shown by a test.",
    controls=[{"set": {"second_status": "paused"}, "breaks": "by-status"}],
)
def test_goals(lab, raw, check, second_status="complete"):
    codex, threads = raw(), []
    for objective, status in (("First aim", "paused"), ("Second aim", second_status)):
        codex.open()
        codex.turn("Hello.")
        reply = codex.call(
            "thread/goal/set", threadId=codex.session, objective=objective, status=status
        )
        check.given(not reply.error, f"Codex took the goal: {reply}")
        threads.append(codex.session)

    def goals(*words):
        return [(goal["session"], goal["objective"]) for goal in ask(lab, "goals", *words)]

    first, second = zip(threads, ("First aim", "Second aim"), strict=True)
    check("by-status", (got := goals("--status", "paused")) == [first], f"it listed {got}")
    check("order", (got := goals()) == [second, first], f"it listed {got}")
    check("by-thread", (got := goals(threads[1])) == [second], f"it listed {got}")
