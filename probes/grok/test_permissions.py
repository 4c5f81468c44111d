import pytest

from clivet.model import Rule
from clivet.model.replies import Fail, Hold, Mcp, Say, Verdict, Write

NAMED = {"name": "narrow", "description": "Has few tools."}
SHELL = "run_terminal_command"


def tools(raw, profile):
    grok = raw(agentProfile=profile)
    grok.turn("Hello.")
    return grok.asked.tools


@pytest.mark.claim(
    "grok-mcp-all-or-none",
    "Single MCP tools cannot be disabled, so the read tier hides them all.",
    clis=["grok"],
    topic="permissions",
    limits="By an agent profile, which is all that a client can set for one session.",
    controls=[{"set": {"single": ["search_tool", "use_tool"]}, "breaks": "single"}],
)
def test_mcp_all_or_none(raw, lab, model, check, single=("lab__act", "mcp__lab__act", "act")):
    def called(disallowed):
        lab.path("~/mcp-lab.log").unlink(missing_ok=True)
        grok = raw(agentProfile=NAMED | {"disallowedTools": list(disallowed)})
        grok.wait("_x.ai/mcp_initialized")
        grok.turn("invoke-it")
        return lab.path("~/mcp-lab.log").exists()

    lab.add_mcp("lab", lab.mcp_stub("lab", [{"name": "act"}]))
    model.rules.append(Rule(Mcp("lab", "act"), when="invoke-it"))
    check("single", called(single), "the tool was disabled")
    check("all", not called(["search_tool", "use_tool"]), "the tool still ran")


@pytest.mark.claim(
    "grok-permission-modes",
    "Ask mode requests approval for shell commands; yolo mode does not.",
    clis=["grok"],
    topic="permissions",
    controls=[{"set": {"yolo": False}, "breaks": "yolo"}],
    known=[
        {
            "cli": "grok",
            "versions": ">1.0.5",
            "fails": ["asks-touch"],
            "why": "Ask mode runs `touch` and `mkdir` unasked.",
        }
    ],
)
def test_permission_modes(raw, check, yolo=True):
    grok = raw(yoloMode=yolo)
    grok.run("rm gone.txt")
    check("yolo", not grok.approvals, "yolo mode asked")
    grok = raw(yoloMode=False)
    for program in ("rm", "touch"):
        grok.run(f"{program} made.txt")
        asked = grok.seen(*grok.approval_kinds, contains=f"{program} made.txt")
        check(f"asks-{program}", asked, f"{program} ran unasked")


@pytest.mark.claim(
    "grok-ask-spares-file-tools",
    "Ask mode requests no approval for the file tools.",
    clis=["grok"],
    topic="permissions",
    known=[{"cli": "grok", "fails": ["unasked"], "why": "It asks before `write`."}],
)
def test_ask_spares_file_tools(raw, lab, model, check):
    model.rules.append(Rule(Write("made.txt", "Hello."), when="write-it"))
    grok = raw(yoloMode=False)
    grok.turn("write-it", allow=True)
    check.given(lab.path("made.txt").exists(), "the tool wrote its file")
    check("unasked", not grok.approvals, "it asked")


@pytest.mark.claim(
    "grok-deny-list-opens",
    "A session opens with a profile that disallows the scheduler's tools for writing.",
    clis=["grok"],
    topic="permissions",
    known=[
        {
            "cli": "grok",
            "fails": ["opens"],
            "why": "`session/new` fails unless `scheduler_list` is disallowed too.",
        }
    ],
)
def test_deny_list_opens(raw, check):
    def refusal(*names):
        return raw.start().open(agentProfile=NAMED | {"disallowedTools": names}).error

    writers = ("scheduler_create", "scheduler_delete")
    check.given(not refusal(*writers, "scheduler_list"), "it opens with all three disallowed")
    check("opens", not refusal(*writers), "`session/new` was refused")


@pytest.mark.claim(
    "grok-profile-trims-tools",
    "A profile with a name and description removes tools; one without them is silently ignored.",
    clis=["grok"],
    topic="permissions",
    controls=[{"set": {"heading": {}}, "breaks": "trimmed"}],
)
def test_profile_trims_tools(raw, check, heading=NAMED):
    check("trimmed", SHELL not in tools(raw, heading | {"tools": ["read_file"]}), "it has a shell")
    check("ignored", SHELL in tools(raw, {"tools": ["read_file"]}), "it has no shell")


@pytest.mark.claim(
    "grok-profile-fails-open",
    "One unknown name in a profile's tool list brings back the shell.",
    clis=["grok"],
    topic="permissions",
    controls=[{"set": {"name": "grep"}, "breaks": "open"}],
)
def test_profile_fails_open(raw, check, name="nonesuch"):
    offered = tools(raw, NAMED | {"tools": ["read_file", name]})
    check("open", SHELL in offered, f"it has only {offered}")


@pytest.mark.claim(
    "grok-classifier",
    "The classifier uses the session's model; a failure or time-out becomes an approval request, "
    "and an unreadable answer a denial.",
    clis=["grok"],
    topic="permissions",
    controls=[{"set": {"fail": False}, "breaks": "failure"}],
    known=[
        {
            "cli": "grok",
            "versions": "<=1.0.41",
            "fails": ["unreadable-rm"],
            "why": "An unreadable answer denies an unknown program, but `rm` goes to the client.",
        }
    ],
)
def test_classifier(raw, lab, model, check, fail=True):
    def asks_after(reply, program="nonesuch"):
        model.rules[:] = [Rule(reply, request="classifier")]
        before = len(grok.approvals)
        grok.run(f"{program} {type(reply).__name__}.txt")
        return len(grok.approvals) > before

    grok = raw(yoloMode=False, autoMode=True, modelId=lab.models("grok")[1])
    check("failure", asks_after(Fail(400) if fail else Verdict(True)), "the client was not asked")
    check("unreadable", not asks_after(Say("Hard to say.")), "the client was asked instead")
    check(
        "unreadable-rm", not asks_after(Say("Hard to say."), "rm"), "the client was asked instead"
    )
    used = {request.model for request in model.requests if request.kind == "classifier"}
    check("model", used == {lab.models("grok")[1]}, f"the classifier used {used}")
    lab.write("~/.grok/config.toml", {"auto_mode": {"classify_timeout_ms": 1000}})
    grok = raw(yoloMode=False, autoMode=True)
    check("time-out", asks_after(Hold("never")), "the client was not asked")


@pytest.mark.claim(
    "grok-bare-reject",
    "A rejection ends the turn as cancelled, unless it carries a follow-up message.",
    clis=["grok"],
    topic="approvals",
    controls=[{"set": {"meta": {"followup_message": "No."}}, "breaks": "ended"}],
)
def test_bare_reject(raw, check, meta=None):
    grok = raw(yoloMode=False)
    grok.prompt("Please run `rm gone.txt`.")
    outcome = {"outcome": "selected", "optionId": "reject-once"}
    grok.answer(grok.wait(*grok.approval_kinds), outcome=outcome, _meta=meta)
    reason = grok.prompt_reply()["stopReason"]
    check("ended", reason == "cancelled", f"the turn ended with {reason}")
