import json

import pytest

from clivet.model import Rule
from clivet.model.replies import Fail, Mcp, Shell, Verdict, Write

REVIEWED = {
    "sandbox": "read-only",
    "approvalPolicy": "on-request",
    "approvalsReviewer": "auto_review",
}
ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "To make a file."}
ESCALATE = Rule(Shell("touch made.txt", arguments=ESCALATED), when="escalate-it")


@pytest.mark.claim(
    "codex-mcp-approve",
    "An MCP server set to `approve` runs its tools without asking.",
    clis=["codex"],
    topic="permissions",
    controls=[{"set": {"mode": "prompt"}, "breaks": "unasked"}],
)
def test_mcp_approve(raw, lab, model, check, mode="approve"):
    server = lab.mcp_stub("lab", [{"name": "act"}]).table() | {"default_tools_approval_mode": mode}
    model.rules.append(Rule(Mcp("lab", "act"), when="invoke-it"))
    codex = raw(
        sandbox="read-only", approvalPolicy="on-request", config={"mcp_servers": {"lab": server}}
    )
    codex.wait("mcpServer/startupStatus/updated", contains="ready")
    codex.turn("invoke-it")
    check("unasked", not codex.approvals, "Codex asked")
    check("ran", lab.path("~/mcp-lab.log").exists(), "the server saw no call")


@pytest.mark.claim(
    "codex-destructive-mcp",
    "A read-only session refuses an MCP tool that is marked both read-only and destructive.",
    clis=["codex"],
    topic="permissions",
    controls=[{"set": {"destructive": False}, "breaks": "refused"}],
    known=[
        {
            "cli": "codex",
            "versions": ">=0.169.0",
            "fails": ["refused"],
            "why": "The read-only mark now outweighs the destructive one.",
        }
    ],
)
def test_destructive_mcp(raw, lab, model, check, destructive=True):
    marks = {"readOnlyHint": True, "destructiveHint": destructive}
    lab.add_mcp("lab", lab.mcp_stub("lab", [{"name": "act", "annotations": marks}]))
    model.rules.append(Rule(Mcp("lab", "act"), when="invoke-it"))
    codex = raw(sandbox="read-only")
    codex.wait("mcpServer/startupStatus/updated", contains="ready")
    codex.turn("invoke-it")
    check.given(codex.seen("item/started/mcpToolCall"), "Codex took up the call")
    check("refused", not lab.path("~/mcp-lab.log").exists(), "the server saw the call")


@pytest.mark.claim(
    "codex-reviewer-model",
    "Automatic review uses its own model; `auto_review_model_override` changes it and "
    "`review_model` does not.",
    clis=["codex"],
    topic="permissions",
    limits="With a custom provider. The override is a field of the model catalogue.",
    controls=[{"set": {"field": "description"}, "breaks": "override"}],
    known=[
        {
            "cli": "codex",
            "versions": ">=0.166.0",
            "fails": ["own-model"],
            "why": "With a custom provider the reviewer now uses the session's model.",
        }
    ],
)
def test_reviewer_model(raw, lab, model, check, field="auto_review_model_override"):
    def reviewer(*flags):
        raw(*flags, **REVIEWED).turn("escalate-it")
        return [request.model for request in model.requests if request.kind == "reviewer"][-1]

    usual, other = lab.models("codex")
    model.rules.append(ESCALATE)
    entries = json.loads(lab.run(lab.executable("codex"), "debug", "models").stdout)["models"]
    path = lab.write("~/models.json", {"models": [entry | {field: other} for entry in entries]})
    used = reviewer("-c", f"model_catalog_json={json.dumps(str(path))}")
    check("override", used == other, f"the reviewer used {used}")
    used = reviewer("-c", f"review_model={json.dumps(other)}")
    check("review-model-ignored", used != other, f"the reviewer used {used}")
    check("own-model", used != usual, f"the reviewer used the session's model, {used}")


@pytest.mark.claim(
    "codex-reviewer-fails-closed",
    "A failed review denies the action.",
    clis=["codex"],
    topic="permissions",
    controls=[{"set": {"fail": False}, "breaks": "denied"}],
)
def test_reviewer_fails_closed(raw, lab, model, check, fail=True):
    model.rules += [ESCALATE, Rule(Fail(400) if fail else Verdict(True), request="reviewer")]
    codex = raw(**REVIEWED)
    codex.turn("escalate-it", allow=True)
    check.given(any(request.kind == "reviewer" for request in model.requests), "it was reviewed")
    check("denied", not lab.path("made.txt").exists(), "the command ran")


@pytest.mark.claim(
    "codex-writes-trust",
    "A writable `thread/start` that names a repository marks it trusted in the user's settings.",
    clis=["codex"],
    topic="permissions",
    controls=[{"set": {"name_it": False}, "breaks": "written"}],
)
def test_writes_trust(raw, lab, check, name_it=True):
    raw(cwd=str(lab.workspace) if name_it else None)
    settings = lab.path("~/.codex/config.toml").read_text(encoding="utf-8")
    check("written", "trust_level" in settings, "the settings hold no trust level")


@pytest.mark.claim(
    "codex-refusal-has-no-item",
    "A patch that a read-only session refuses is in the log, but the client gets no item for it.",
    clis=["codex"],
    topic="permissions",
    controls=[{"set": {"sandbox": "danger-full-access"}, "breaks": "no-item"}],
)
def test_refusal_has_no_item(raw, model, check, sandbox="read-only"):
    model.rules.append(Rule(Write("made.txt", "Hello."), when="write-it"))
    codex = raw(sandbox=sandbox)
    codex.turn("write-it")
    check("no-item", not codex.seen("item/started/fileChange"), "there was an item")
    calls = [event.text for event in codex.log().events if event.kind == "tool_call"]
    check("logged", sum("made.txt" in call for call in calls) == 1, f"the log holds {calls}")
