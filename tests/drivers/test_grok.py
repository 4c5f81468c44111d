"""What only Grok's driver has to mend, shown on the real CLI."""

from clivet import clis
from clivet.model import Rule, Say
from clivet_runtime.agents import signals as s
from tests.drivers.agent import Agent


def test_the_text_of_a_response_that_broke_off_is_no_part_of_the_answer(make_lab, monkeypatch):
    wire = type(clis.dialect("grok").wire)
    whole = wire.stream

    def cut_short(self, response):
        events = whole(self, response)
        return events[:-2] if b"Half an ans" in events[-1] else events

    monkeypatch.setattr(wire, "stream", cut_short)
    texts = iter(["Half an ans", "A whole answer."])
    agent = Agent(make_lab("grok", rules=[Rule(lambda _: Say(next(texts)))]), "grok").open()
    try:
        assert agent.turn("Go").text == "A whole answer."
    finally:
        agent.close()
    assert any("retrying" in notice.text for notice in agent.of(s.Notice))
