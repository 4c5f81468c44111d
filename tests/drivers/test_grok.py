"""What only Grok's driver has to mend, shown on the real CLI."""

import pytest

from clivet import clis
from clivet.model import Rule, Say, Shell
from clivet_runtime.clis import signals as s
from tests.drivers.agent import Agent


@pytest.mark.parametrize("calls", [[], [Shell("true")]], ids=["text", "tool"])
def test_the_text_of_a_broken_response_is_no_part_of_the_answer(make_lab, monkeypatch, calls):
    wire = type(clis.dialect("grok").wire)
    whole = wire.stream

    def cut_short(self, response):
        events = whole(self, response)
        return events[:-2] if b"Half an ans" in events[-1] else events

    monkeypatch.setattr(wire, "stream", cut_short)
    replies = iter([Say("Half an ans"), *calls, Say("A whole answer.")])
    agent = Agent(make_lab("grok", rules=[Rule(lambda _: next(replies))]), "grok").open()
    try:
        assert agent.turn("Go").text == "A whole answer."
    finally:
        agent.close()
    assert any("retrying" in notice.text for notice in agent.of(s.Notice))
