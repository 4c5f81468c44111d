"""A prompt that a user's hook blocks leaves nothing to wait for."""

import sys

import pytest

from clivet import clis
from tests.scenario.project import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the hook is a shell script")

BLOCKED = """
    claim: A hook keeps one prompt from the model, and lets the next through.
    timeout: 2m
    matrix: {role: [host, task]}
    vars:
      code: 2
      settings:
        {claude: .claude/settings.json, codex: .codex/hooks.json, grok: .grok/hooks/mine.json}
    home:
      hook.sh: if grep -q forbidden; then echo No. >&2; exit {{ code }}; fi
      "{{ settings }}":
        hooks: {UserPromptSubmit: [{hooks: [{type: command, command: sh ~/hook.sh}]}]}
    steps:
      - spawn: {name: main, as: "{{ role }}", tier: full, prompt: "Please run `touch forbidden`."}
      - wait: main
      - send: {to: main, text: "Please run `touch allowed`."}
      - wait: main
    expect:
      - {id: kept-out, file: {path: forbidden, exists: false}}
      - file: {path: allowed}
      - log: {task: main, kind: tool_result, count: 1}
    controls: [{set: {code: 0}, breaks: kept-out}]
"""


@pytest.mark.parametrize("cli", clis.defaults())
def test_a_scenario_goes_on_after_a_blocked_prompt(tmp_path, pinned, cli):
    pinned(cli)
    project = Project(tmp_path, {"scenarios/blocked.yaml": BLOCKED})
    _, output = project.run("clivet", "run", "--cli", cli)
    assert project.results()["blocked"].outcome == "holds", output
