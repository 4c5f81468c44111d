"""What only Codex's driver has to do, shown on the real CLI."""

import contextlib

from clivet.model import Rule
from clivet.model.replies import Mcp, Tool, Write
from clivet_clis.codex import tiers
from clivet_runtime.clis import signals as s
from tests.drivers.agent import Agent


def test_the_approver_sees_a_patch_and_an_mcp_call_in_full(make_lab, monkeypatch):
    # No tier sends a patch to the client today, so borrow the full tier's name for one that does.
    asking = {"sandbox": "read-only", "approvalPolicy": "on-request"}
    monkeypatch.setitem(tiers._SETTINGS, "full", asking)
    rules = [
        Rule(Write("made.txt", "plum jam"), when="write-it"),
        Rule(Mcp("lab", "act", {"fruit": "pear"}), when="invoke-it"),
    ]
    lab = make_lab("codex", rules=rules)
    lab.add_mcp("lab", lab.mcp_stub("lab", [{"name": "act"}]))
    with contextlib.closing(Agent(lab, "codex")) as agent:
        agent.open().submit("write-it")
        patch = agent.decide(True).detail
        agent.wait(s.TurnEnded)
        agent.submit("invoke-it")
        call = agent.decide(True).detail
        assert "act ran" in agent.wait(s.TurnEnded).text
    assert "made.txt" in patch and "plum jam" in patch and lab.path("made.txt").exists()
    assert "act" in call and "pear" in call


def test_a_login_shell_finds_dispatch_and_code_mode_reports_its_refusals(make_lab):
    patch = r"*** Begin Patch\n*** Add File: a\n+x\n*** End Patch"
    rules = [
        Rule(
            Tool("exec_command", {"cmd": "command -v dispatch; echo $DISPATCH_X"}), when="look-it"
        ),
        Rule(Tool("exec", f'text(await tools.apply_patch("{patch}"))'), when="write-it"),
    ]
    lab = make_lab("codex", rules=rules)
    lab.env["DISPATCH_X"] = "plum"
    lab.write("~/.bash_profile", "PATH=/usr/bin:/bin\n")
    own = {"sandbox_mode": "danger-full-access", "shell_environment_policy": {"inherit": "core"}}
    lab.write("~/.codex/config.toml", own)
    with contextlib.closing(
        Agent(lab, "codex", tier="read", model=lab.models("codex")[1])
    ) as agent:
        assert agent.open().turn("look-it").text.endswith("/dispatch\nplum")
        agent.turn("write-it")
    assert [blocked.reason[:14] for blocked in agent.of(s.Blocked)] == ["patch rejected"]
