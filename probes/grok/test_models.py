import json

import pytest

from clivet.errors import NotRun

READ_PROFILE = {"name": "read", "description": "Reads.", "tools": ["read_file"]}


def set_option(grok, name, value):
    return grok.call(
        "session/set_config_option", sessionId=grok.session, configId=name, value=value
    )


def set_model(grok, model, **meta):
    return grok.call("session/set_model", sessionId=grok.session, modelId=model, _meta=meta)


@pytest.mark.claim(
    "grok-model-changed",
    "`model_changed` fires on session creation and on each setting; the prompt reply's model "
    "equals the session file's.",
    clis=["grok"],
    topic="models",
    controls=[{"set": {"efforts": ["low"]}, "breaks": "on-setting"}],
    known=[
        {
            "cli": "grok",
            "versions": "<=1.0.41",
            "fails": ["on-creation"],
            "why": "Only a load or a change sends it.",
        }
    ],
)
def test_model_changed(raw, lab, check, efforts=("low", "medium")):
    grok = raw()
    grok.turn("Hello.")
    at_first = len(grok.seen("model_changed"))
    for effort in efforts:
        set_model(grok, lab.models("grok")[1], reasoningEffort=effort)
    grok.turn("And now?")
    since = len(grok.seen("model_changed")) - at_first
    check("on-setting", since == 2, f"wanted two events; got {since}")
    check("on-creation", at_first, "there was no event before the first setting")
    grok.log(2)
    summary = next(lab.home.glob(f".grok/sessions/*/{grok.session}/summary.json"))
    models = (
        grok.prompt_reply()["_meta"]["modelId"],
        json.loads(summary.read_bytes())["current_model_id"],
    )
    check("agrees", set(models) == {lab.models("grok")[1]}, f"the reply and the file say {models}")


@pytest.mark.claim(
    "grok-ignores-model-flags",
    "ACP sessions ignore `-m`, `--reasoning-effort` and `GROK_DEFAULT_MODEL`.",
    clis=["grok"],
    topic="models",
    limits="With an API key and no default chosen by the server.",
    controls=[{"set": {"meta": {"reasoningEffort": "medium"}}, "breaks": "effort"}],
    known=[
        {
            "cli": "grok",
            "versions": "<=1.0.41",
            "fails": ["model", "effort", "variable"],
            "why": "All three apply to a new session.",
        }
    ],
)
def test_model_flags(raw, lab, check, meta=None):
    usual, other = lab.models("grok")
    grok = raw("-m", other, "--reasoning-effort", "low", **meta or {})
    grok.turn("Hello.")
    check("effort", grok.asked.effort == "high", f"the effort was {grok.asked.effort}")
    check("model", grok.asked.model == usual, f"the model was {grok.asked.model}")
    current = raw(env={"GROK_DEFAULT_MODEL": other}).opened["models"]["currentModelId"]
    check("variable", current == usual, f"the model was {current}")


@pytest.mark.claim(
    "grok-set-config-option",
    "`session/set_config_option` takes effect, and a bad value returns -32602.",
    clis=["grok"],
    topic="models",
    controls=[{"set": {"bad": "low"}, "breaks": "refused"}],
    known=[
        {
            "cli": "grok",
            "versions": "<=1.0.5",
            "fails": ["refused", "applied"],
            "why": "The method does not exist yet.",
        }
    ],
)
def test_set_config_option(raw, lab, check, bad="nonesuch"):
    grok = raw()
    reply = set_option(grok, "reasoning_effort", bad)
    check("refused", reply.error and reply.error.code == -32602, f"got {reply.error or 'no error'}")
    wanted = (lab.models("grok")[1], "low")
    set_option(grok, "model", wanted[0])
    set_option(grok, "reasoning_effort", wanted[1])
    grok.turn("Hello.")
    used = (grok.asked.model, grok.asked.effort)
    check("applied", used == wanted, f"the request had {used}")


@pytest.mark.claim(
    "grok-harness-switch",
    "Moving to a model with another harness drops the agent profile, so the read tier refuses it.",
    clis=["grok"],
    topic="models",
    limits="This shows the loss of the profile. A test of the driver shows the refusal.",
    controls=[{"set": {"harness": "grok-build-plan"}, "breaks": "dropped"}],
)
def test_harness_switch(raw, lab, model, check, harness="codex"):
    entry = {"model": "other", "base_url": f"{model.url('grok')}/v1", "api_backend": "responses"}
    lab.write("~/.grok/config.toml", {"model": {"other": entry | {"agent_type": harness}}})
    grok = raw(agentProfile=READ_PROFILE)
    check.given(not set_model(grok, "other").error, "the model was switched")
    grok.turn("Hello.")
    check("dropped", "run_terminal_command" in grok.asked.tools, f"it has {grok.asked.tools}")


@pytest.mark.claim(
    "grok-switch-drops-rules",
    "Switching to another model erases the rules that the session was given.",
    clis=["grok"],
    topic="models",
    controls=[{"set": {"switch": False}, "breaks": "erased"}],
)
def test_switch_drops_rules(raw, lab, check, switch=True):
    grok = raw(rules="Be a lark.")
    if switch:
        set_model(grok, lab.models("grok")[1])
    grok.turn("Hello.")
    check("erased", not grok.heard("Be a lark."), "the request still holds the rules")


@pytest.mark.claim(
    "grok-campaign-default",
    "The vendor's server can change Grok's default model with no change to the configuration.",
    clis=["grok"],
    topic="models",
)
def test_campaign_default():
    raise NotRun("a lab passes on only model requests, so even a live Grok gets the lab's default")
