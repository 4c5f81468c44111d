"""What Codex keeps of a thread and sends for it, where that differs between versions."""

import json

import pytest

from clivet_runtime import sessions


@pytest.mark.claim(
    "codex-user-message-item",
    "An app-server rollout records a prompt as an `item_completed` event.",
    clis=["codex"],
    topic="logs",
    controls=[{"set": {"history": "legacy"}, "breaks": "item"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.151.0",
            "fails": ["item"],
            "why": "These versions write a `user_message` event.",
        }
    ],
)
def test_user_message_item(raw, check, history=None):
    codex = raw(historyMode=history)
    codex.turn("Hello.")
    kinds = [event.raw["payload"]["type"] for event in codex.log().events if event.kind == "user"]
    check("item", kinds == ["item_completed"], f"wanted one item_completed; the log has {kinds}")


@pytest.mark.claim(
    "codex-resume-keeps-settings",
    "A resume that names no settings keeps the thread's sandbox, approval policy and effort.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"sandbox": "read-only"}, "breaks": "sandbox"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.163.0",
            "fails": ["sandbox"],
            "why": "The sandbox goes back to the configured default.",
        },
        {
            "cli": "codex",
            "versions": "<0.148.0",
            "fails": ["policy"],
            "why": "The approval policy goes back to the configured default.",
        },
    ],
)
def test_resume_keeps_settings(lab, raw, check, sandbox=None):
    first = raw(sandbox="danger-full-access", approvalPolicy="never")
    first.turn("Hello.", effort="low")
    first.close()
    second = raw(resume=first.session, sandbox=sandbox, approvalPolicy=None)
    second.turn("Hello again.")
    second.log(turns=2)
    lines = sessions.find("codex", first.session, lab.env).path.read_bytes().splitlines()
    *_, used = (
        line["payload"] for line in map(json.loads, lines) if line["type"] == "turn_context"
    )
    for name, wanted, found in (
        ("sandbox", "danger-full-access", used["sandbox_policy"]["type"]),
        ("policy", "never", used["approval_policy"]),
        ("effort", "low", used.get("effort")),
    ):
        check(name, found == wanted, f"wanted {wanted}; the second turn had {found}")


@pytest.mark.claim(
    "codex-instructions-as-input",
    "The base instructions reach the model in `input`, not in the top-level `instructions`.",
    clis=["codex"],
    topic="sessions",
    controls=[{"set": {"instructions": None}, "breaks": "in-input"}],
    known=[
        {
            "cli": "codex",
            "versions": "<0.162.0",
            "fails": ["in-input"],
            "why": "These versions send them as `instructions`.",
        }
    ],
)
def test_instructions_as_input(raw, model, check, instructions="the-base-rules"):
    raw(baseInstructions=instructions).turn("Hello.")
    body = model.wait_for(lambda request: request.kind == "main").body
    places = [key for key, value in body.items() if "the-base-rules" in json.dumps(value)]
    check("in-input", places == ["input"], f"wanted them in input alone; they are in {places}")
