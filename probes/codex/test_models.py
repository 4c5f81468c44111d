import pytest

from clivet.model import Rule
from clivet.model.replies import Say


@pytest.mark.claim(
    "codex-bad-effort",
    "An invalid effort fails at turn start, and the error comes with the model list.",
    clis=["codex"],
    topic="models",
    limits="Codex's own error names only the efforts. It is dispatch that adds the model list.",
    controls=[{"set": {"effort": "low"}, "breaks": "refused"}],
    known=[
        {
            "cli": "codex",
            "versions": ">=0.138.0",
            "fails": ["refused"],
            "why": "Any effort but the empty one is passed on to the model server.",
        }
    ],
)
def test_bad_effort(raw, check, effort="nonesuch"):
    _, reply = raw().submit("turn/start", "Hello.", effort=effort)
    check("refused", reply.error, "the turn started")


@pytest.mark.claim(
    "codex-start-matches-config",
    "The model and effort from `thread/start` equal those from `config/read`.",
    clis=["codex"],
    topic="models",
    controls=[{"set": {"overrides": {"model_reasoning_effort": "low"}}, "breaks": "equal"}],
)
def test_start_matches_config(raw, lab, check, overrides=None):
    chosen = {"model": lab.models("codex")[1], "model_reasoning_effort": "high"}
    lab.write("~/.codex/config.toml", chosen)
    codex = raw(config=overrides)
    config = codex.call("config/read")["config"]
    check.given(chosen.items() <= config.items(), "Codex read the file")
    started = [codex.opened["model"], codex.opened["reasoningEffort"]]
    check("equal", started == list(chosen.values()), f"the thread has {started}")


@pytest.mark.claim(
    "codex-empty-effort",
    "With no effort set, the catalogue's default for that model is used.",
    clis=["codex"],
    topic="models",
    controls=[{"set": {"effort": "xhigh"}, "breaks": "default"}],
)
def test_empty_effort(raw, check, effort=None):
    codex = raw()
    codex.turn("Hello.", effort=effort)
    usual = {m["model"]: m["defaultReasoningEffort"] for m in codex.call("model/list")["data"]}
    used, wanted = codex.asked.effort, usual[codex.asked.model]
    check("default", used == wanted, f"wanted {wanted}; the request had {used}")


@pytest.mark.claim(
    "codex-reroute-one-turn",
    "`model/rerouted` affects only the current turn.",
    clis=["codex"],
    topic="models",
    limits="The scripted server imitates a reroute with the `openai-model` header.",
    controls=[{"set": {"when": "reroute-it|And now"}, "breaks": "once"}],
)
def test_reroute(raw, lab, model, check, when="reroute-it"):
    usual, other = lab.models("codex")
    model.rules.append(Rule(Say("Done.", headers={"openai-model": other}), when=when))
    codex = raw()
    codex.turn("reroute-it")
    check.given(codex.seen("model/rerouted", contains=other), "the first turn was rerouted")
    codex.turn("And now?")
    check("once", len(codex.seen("model/rerouted")) == 1, "the second turn was rerouted too")
    check("back", codex.asked.model == usual, f"the second turn asked for {codex.asked.model}")
