"""Run it with: pytest --cli codex@latest"""

import pytest
from openai_codex import Codex, Sandbox

from clivet.model import Rule, Write


def take_a_note(prompt, folder):
    """Your program. It names no binary, key or address."""
    with Codex() as codex:
        thread = codex.thread_start(cwd=str(folder), sandbox=Sandbox.full_access)
        return thread.run(prompt).final_response


@pytest.mark.agent_lab("codex")
def test_the_agent_writes_in_my_folder(agent_lab):
    agent_lab.model.rules.append(Rule(Write("note.txt", "Buy teapots.\n"), when="Take a note"))

    take_a_note("Take a note.", agent_lab.work)

    assert (agent_lab.work / "note.txt").read_text() == "Buy teapots.\n"
    assert agent_lab.events[-1].status == "completed"
