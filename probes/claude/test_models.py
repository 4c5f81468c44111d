import pytest

from clivet.model import Rule
from clivet.model.replies import Fail


@pytest.mark.claim(
    "claude-resolved-model",
    "The list gives the full id behind an alias.",
    clis=["claude"],
    topic="models",
    controls=[{"set": {"used": "opus"}, "breaks": "same"}],
)
def test_resolved_model(raw, check, used="sonnet"):
    claude = raw("--model", used)
    listed = next(m["resolvedModel"] for m in claude.opened["models"] if m["value"] == "sonnet")
    claude.turn("Hello.")
    check("full", listed.startswith("claude-sonnet-"), f"the list says {listed}")
    check("same", claude.asked.model == listed, f"the request named {claude.asked.model}")


@pytest.mark.claim(
    "claude-get-settings",
    "`get_settings` answers before any turn, follows the flags and agrees with the turn's init "
    "and assistant records.",
    clis=["claude"],
    topic="models",
    controls=[{"set": {"flags": []}, "breaks": "follows"}],
)
def test_get_settings(raw, model, check, flags=("--model", "sonnet", "--effort", "low")):
    claude = raw.start(*flags)
    applied = claude.call("get_settings")["applied"]
    said = (applied["model"], applied["effort"])
    check("early", not model.requests, "it asked the model")
    check("follows", "sonnet" in said[0] and said[1] == "low", f"it says {said}")
    claude.turn("Hello.")
    reply = next(event for event in claude.log().events if event.kind == "assistant")
    used = [(claude.wait("system/init")["model"], claude.asked.effort), (reply.model, reply.effort)]
    check("agrees", used == [said, said], f"it says {said}; the turn has {used}")


@pytest.mark.claim(
    "claude-model-fallback",
    "A `model_fallback` event names the substitute.",
    clis=["claude"],
    topic="models",
    limits="The overload is scripted.",
    controls=[{"set": {"overloaded": "haiku"}, "breaks": "named"}],
)
def test_model_fallback(raw, model, check, overloaded="opus"):
    model.rules.append(Rule(Fail(529), applies=lambda request: overloaded in request.model))
    flags = ("--model", "opus", "--fallback-model", "sonnet")
    claude = raw(*flags, env={"CLAUDE_CODE_MAX_RETRIES": "3"})
    claude.turn("Hello.")
    named = [event["fallback_model"] for event in claude.seen("system/model_fallback")]
    check("named", named == [claude.asked.model], f"{claude.asked.model} answered; got {named}")


@pytest.mark.claim(
    "claude-resume-forgets",
    "A resume restores the model, but not the effort.",
    clis=["claude"],
    topic="models",
    controls=[{"set": {"again": ["--effort", "low"]}, "breaks": "effort"}],
)
def test_resume_forgets(raw, check, again=()):
    first = raw("--model", "sonnet", "--effort", "low")
    first.turn("Hello.")
    first.close()
    second = raw(*again, resume=first.session)
    second.turn("And now?")
    check("effort", second.asked.effort != "low", "the effort was still low")
    check("model", "sonnet" in second.asked.model, f"the model was {second.asked.model}")
