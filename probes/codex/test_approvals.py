import pytest

from clivet.errors import NotRun
from clivet.model import Rule
from clivet.model.replies import Shell

ASKING = {"sandbox": "read-only", "approvalPolicy": "on-request"}
REQUEST = "item/commandExecution/requestApproval"
ESCALATED = {"sandbox_permissions": "require_escalated", "justification": "To make a file."}
ESCALATE = Rule(
    lambda groups: Shell(f"touch {groups['name']}", arguments=ESCALATED), when=r"make-(?P<name>\w+)"
)


@pytest.mark.claim(
    "codex-amendment-persists",
    "Accepting a policy amendment writes a rule into the user's files.",
    clis=["codex"],
    topic="approvals",
    controls=[{"set": {"amend": False}, "breaks": "written"}],
)
def test_amendment(raw, lab, model, check, amend=True):
    model.rules.append(ESCALATE)
    codex = raw(**ASKING)
    codex.prompt("make-plum")
    request = codex.wait(REQUEST)
    rule = {"execpolicy_amendment": request["params"]["proposedExecpolicyAmendment"]}
    codex.answer(request, decision={"acceptWithExecpolicyAmendment": rule} if amend else "accept")
    codex.finish()
    rules = [path.read_text(encoding="utf-8") for path in lab.home.glob(".codex/rules/*")]
    check("written", any("plum" in text for text in rules), f"the rules are {rules}")


@pytest.mark.claim(
    "codex-accept-for-session",
    "`acceptForSession` covers only the identical command.",
    clis=["codex"],
    topic="approvals",
    controls=[{"set": {"decision": "accept"}, "breaks": "same"}],
)
def test_accept_for_session(raw, model, check, decision="acceptForSession"):
    model.rules.append(ESCALATE)
    codex = raw(**ASKING)
    codex.prompt("make-plum")
    codex.answer(codex.wait(REQUEST), decision=decision)
    codex.finish()
    codex.turn("make-plum")
    check("same", len(codex.approvals) == 1, "the same command was asked about again")
    codex.turn("make-pear")
    check("other", codex.seen(REQUEST, contains="touch pear"), "another command ran unasked")


@pytest.mark.claim(
    "codex-request-resolved",
    "After a decline, `serverRequest/resolved` carries the request's id.",
    clis=["codex"],
    topic="approvals",
    controls=[{"set": {"decline": False}, "breaks": "resolved"}],
)
def test_request_resolved(raw, model, check, decline=True):
    model.rules.append(ESCALATE)
    codex = raw(**ASKING)
    codex.turn("make-plum")
    codex.prompt("make-pear")  # The second request's id is not the zero that a default would be.
    request = codex.wait(REQUEST)
    if decline:
        codex.decide(request, allow=False)
        codex.finish()
    ids = [message["params"]["requestId"] for message in codex.seen("serverRequest/resolved")]
    check("resolved", ids[-1:] == [request["id"]], f"wanted {request['id']}; got {ids}")


@pytest.mark.claim(
    "codex-network-withdrawn",
    "A network approval is withdrawn if its request ends first.",
    clis=["codex"],
    topic="approvals",
    needs=["linux", "curl"],
    controls=[{"set": {"patience": 30}, "breaks": "withdrawn"}],
)
def test_network_withdrawn(raw, lab, model, check, patience=1):
    network = {"enabled": True, "allow_local_binding": True, "domains": {"localhost": "allow"}}
    profile = {"filesystem": {":root": "read"}, "network": network}
    settings = {"default_permissions": "net", "permissions": {"net": profile}}
    lab.write("~/.codex/config.toml", settings | {"features": {"network_proxy": True}})
    codex = raw(sandbox=None, approvalPolicy="on-request")
    gate = lab.gate("after")
    codex.prompt(f"Please run `curl --noproxy '' -m {patience} {model.origin}; {gate.command}`.")
    request = codex.wait(REQUEST, codex.end_kind)
    if request["method"] != REQUEST:
        raise NotRun(
            "with its network proxy set up in the user's settings, Codex refuses an unlisted host "
            "outright and asks for no approval"
        )
    if patience == 1:
        gate.reach()
    check("withdrawn", codex.seen("serverRequest/resolved"), "the request was still open")
