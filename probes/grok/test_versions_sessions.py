"""What Grok sends to its model, where that differs between versions."""

import pytest

from clivet.model import Fail, Rule

READER = {"name": "reader", "description": "Only reads", "tools": ["read_file"]}


def on_1_0_5(check, why):
    return [{"cli": "grok", "versions": "<=1.0.5", "fails": [check], "why": why}]


@pytest.mark.claim(
    "grok-profile-persists",
    "A session that is loaded without `agentProfile` keeps the tools of its earlier profile.",
    clis=["grok"],
    topic="permissions",
    controls=[{"set": {"profile": "grok-build-plan"}, "breaks": "kept"}],
    known=on_1_0_5("kept", "The default tools return."),
)
def test_profile_persists(raw, model, check, profile=None):
    def can_write(grok, prompt):
        grok.turn(prompt)
        return "write" in model.wait_for(lambda r: r.kind == "main" and prompt in r.text).tools

    first = raw(agentProfile=READER)
    check.given(not can_write(first, "Hello."), "the profile took the write tool away")
    first.close(grace=0)
    second = raw(resume=first.session, agentProfile=profile)
    check("kept", not can_write(second, "Hello again."), "wanted no write tool after the load")


@pytest.mark.claim(
    "grok-folder-needs-trust",
    "In a folder that is not trusted, `AGENTS.md` and project skills do not reach the model.",
    clis=["grok"],
    topic="permissions",
    controls=[{"set": {"trust_check": "0"}, "breaks": "skipped"}],
    known=on_1_0_5("skipped", "They are loaded from any folder."),
)
def test_folder_needs_trust(lab, raw, check, trust_check=None):
    lab.write("AGENTS.md", "the-project-rule")
    lab.write(
        ".grok/skills/mine/SKILL.md", "---\nname: mine\ndescription: the-project-skill\n---\n"
    )
    del lab.env["GROK_FOLDER_TRUST"]
    grok = raw(env={"GROK_FOLDER_TRUST": trust_check} if trust_check else {})
    grok.turn("Hello.")
    check.given(grok.heard("Hello."), "the prompt reached the model")
    heard = [text for text in ("the-project-rule", "the-project-skill") if grok.heard(text)]
    check("skipped", not heard, f"wanted neither; the model got {heard}")


@pytest.mark.claim(
    "grok-long-prompt-whole",
    "A prompt of 90 KB reaches the model whole.",
    clis=["grok"],
    topic="sessions",
    limits="One of 140 KB is cut.",
    controls=[{"set": {"kilobytes": 140}, "breaks": "whole"}],
    known=on_1_0_5("whole", "The cut comes between 20 and 30 KB."),
)
def test_long_prompt_whole(raw, check, kilobytes=90):
    prompt = " ".join(f"word{number:05}" for number in range(kilobytes * 100))
    grok = raw()
    grok.turn(prompt)
    check.given(grok.heard("word00000"), "the start of the prompt reached the model")
    check("whole", grok.heard(prompt), "wanted all of the prompt in the request")


@pytest.mark.claim(
    "grok-retries-500",
    "HTTP 500 from the model is retried even with `max_retries = 0`.",
    clis=["grok"],
    topic="models",
    controls=[{"set": {"status": 400}, "breaks": "retried"}],
    known=on_1_0_5("retried", "The turn fails at once."),
)
def test_retries_500(lab, raw, model, check, deadline, status=500):
    mine = {"model": "mine", "base_url": f"{model.url('grok')}/v1", "api_backend": "responses"}
    mine |= {"api_key": lab.env["XAI_API_KEY"], "max_retries": 0}
    lab.write("~/.grok/config.toml", {"models": {"default": "mine"}, "model": {"mine": mine}})
    model.rules.append(Rule(Fail(status)))
    grok = raw()
    grok.prompt("Hello.")

    def asked():
        return sum(request.kind == "main" for request in model.requests)

    deadline.until(lambda: asked() > 1 or grok.seen(grok.end_kind), "a retry or the turn's end")
    check.given(model.wait_for(lambda r: r.kind == "main").model == "mine", "the setting is in use")
    check("retried", asked() > 1, "wanted a second request")
