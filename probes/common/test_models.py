import pytest

LISTS = {
    "claude": lambda cli: {
        entry["resolvedModel"]: entry.get("supportedEffortLevels") for entry in cli.opened["models"]
    },
    "codex": lambda cli: {
        entry["id"]: entry["supportedReasoningEfforts"] for entry in cli.call("model/list")["data"]
    },
    "grok": lambda cli: {
        entry["modelId"]: entry["_meta"].get("reasoningEfforts")
        for entry in cli.call("_x.ai/models/list")["result"]["availableModels"]
    },
}


@pytest.mark.claim(
    "models-list",
    "The CLI lists its models and efforts without an inference request.",
    topic="models",
    limits="The list is the CLI's built-in one, or for Grok the scripted server's.",
    controls=[{"set": {"chat": True}, "breaks": "free"}],
)
def test_models_list(raw, model, check, chat=False):
    cli = raw()
    if chat:
        cli.turn("Hello.")
    efforts = LISTS[cli.cli](cli)
    check("listed", len(efforts) > 1 and any(efforts.values()), f"got {list(efforts)}")
    check("free", not model.requests, f"the model got {len(model.requests)} requests")


@pytest.mark.claim(
    "bad-choice-replaced",
    "An unknown effort is replaced with the default, and the session runs on.",
    clis=["claude", "grok"],
    topic="models",
    controls=[{"set": {"effort": "low"}, "breaks": "replaced"}],
)
def test_bad_choice(raw, build, check, effort="nonesuch"):
    plain = raw()
    plain.turn("Hello.")
    usual = plain.asked.effort
    check.given(usual, "a session with no choice has an effort")
    cli = raw("--effort", effort) if build.cli == "claude" else raw(reasoningEffort=effort)
    cli.turn("Hello.")
    used = cli.asked.effort
    check("replaced", used == usual, f"wanted {usual}; the request had the effort {used}")
