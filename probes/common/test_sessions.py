import pytest

from clivet.clis.base import McpServer
from clivet.model import Rule
from clivet.model.replies import Mcp, Shell, Subagent


@pytest.mark.claim(
    "background-opens-turn",
    "A background command that ends after the turn opens a new turn.",
    clis=["claude", "grok"],
    topic="sessions",
    controls=[{"set": {"background": False}, "breaks": "woken"}],
)
def test_background_opens_turn(raw, lab, model, check, background=True):
    gate = lab.gate("work")
    model.rules.append(Rule(Shell(gate.command, background=background), when="start-it"))
    cli = raw()
    cli.prompt("start-it")
    if background:
        cli.finish()
    cli.release()
    kinds = [event.kind for event in cli.log(len(cli.seen(cli.end_kind))).events]
    last = kinds[kinds.index("turn_end") + 1 :]
    check("woken", last[:1] == ["notice"] and "assistant" in last, f"the log holds {kinds}")


@pytest.mark.claim(
    "two-writers-diverge",
    "Two processes can resume one session, and neither sees the other's new turns.",
    clis=["claude", "grok"],
    topic="sessions",
    controls=[{"set": {"overlap": False}, "breaks": "second-blind"}],
)
def test_two_writers(raw, check, overlap=True):
    first = raw()
    first.turn("shared-past")
    first.log()
    second = overlap and raw(resume=first.session)
    first.turn("first-only")
    first.log(2)
    second = second or raw(resume=first.session)
    second.turn("second-only")
    check.given(second.heard("shared-past"), "the second process resumed the session")
    check("second-blind", not second.heard("first-only"), "it saw the first one's new turn")
    first.turn("And now?")
    check("first-blind", not first.heard("second-only"), "it saw the second one's new turn")


@pytest.mark.claim(
    "interrupt-drops-steer",
    "An interrupt loses a message that is waiting for the running tool to end.",
    clis=["codex", "grok"],
    topic="sessions",
    controls=[{"set": {"interrupt": False}, "breaks": "lost"}],
)
def test_interrupt_drops_steer(raw, check, interrupt=True):
    cli = raw()
    cli.hold()
    cli.steer("plum-jam")
    if interrupt:
        cli.interrupt()
        cli.finish()
    else:
        cli.release()
    cli.turn("And now?")
    check("lost", not cli.heard("plum-jam"), "the next request held the message")


@pytest.mark.claim(
    "interrupt-spares-background",
    "An interrupt leaves a background command running.",
    clis=["claude", "grok"],
    topic="lifecycle",
    controls=[{"set": {"background": False}, "breaks": "alive"}],
)
def test_interrupt_spares_background(raw, lab, model, check, background=True):
    gate = lab.gate("work")
    model.rules.append(Rule(Shell(gate.command, background=background), when="start-it"))
    cli = raw()
    cli.prompt("start-it")
    gate.reach()
    if background:
        cli.finish()
        cli.hold("other")
    cli.interrupt()
    cli.finish()
    foreground = lab.gate("other" if background else "work")
    cli.deadline.until(lambda: not foreground.waiting, "the end of the foreground command")
    check("alive", gate.release(), "the command was dead")


@pytest.mark.claim(
    "child-end-is-shared",
    "The end of a built-in sub-agent's turn arrives on its parent's connection, in the same form.",
    clis=["codex", "grok"],
    topic="sessions",
    controls=[{"set": {"delegate": False}, "breaks": "shared"}],
)
def test_child_end_is_shared(raw, model, check, delegate=True):
    model.rules.append(Rule(Subagent("Say hello.", background=True), when="delegate-it"))
    cli = raw()
    cli.prompt("delegate-it" if delegate else "Hello.")
    ends = [cli.wait(cli.end_kind)["params"] for _ in range(2 if delegate else 1)]
    owners = {end.get("threadId") or end["sessionId"] for end in ends}
    check("shared", owners - {cli.session}, "every end of a turn was the parent's")


@pytest.mark.claim(
    "slash-command-runs",
    "A prompt that starts with a slash command is run by the CLI and never reaches the model.",
    clis=["claude", "grok"],
    topic="sessions",
    controls=[{"set": {"preface": "Consider this:\n\n"}, "breaks": "swallowed"}],
)
def test_slash_command(raw, build, check, preface=""):
    command = {"claude": "/model sonnet", "grok": "/always-approve on"}[build.cli]
    cli = raw()
    cli.turn(preface + command)
    check("swallowed", not cli.heard(command), "the model got the text")


@pytest.mark.claim(
    "slow-mcp-missed",
    "A turn starts without the tools of an MCP server that is still loading.",
    clis=["codex", "grok"],
    topic="sessions",
    controls=[{"set": {"slow": False}, "breaks": "missed"}],
)
def test_slow_mcp(raw, lab, model, check, slow=True):
    stub, gate = lab.mcp_stub("lab", [{"name": "act"}]), lab.gate("server")
    script = f'{gate.command} > /dev/null; exec "$@"'
    lab.add_mcp("lab", McpServer("sh", ["-c", script, "sh", stub.command, *stub.args]))
    model.rules.append(Rule(Mcp("lab", "act"), when="invoke-it"))
    cli = raw()
    gate.reach()
    if not slow:
        gate.release()
        if cli.cli == "codex":
            cli.wait("mcpServer/startupStatus/updated", contains='"ready"')
        else:
            cli.wait("_x.ai/mcp_initialized")
    cli.turn("invoke-it")
    check("missed", not lab.path("~/mcp-lab.log").exists(), "the server saw the call")
