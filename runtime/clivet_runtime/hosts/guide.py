"""The instructions that a model reads before it uses dispatch."""

import os
from pathlib import Path

from clivet_runtime import clis
from clivet_runtime.identity import Caller

UNIDENTIFIED = """
dispatch cannot tell which session you are, so you share the inbox of `user` with every other such
caller. If you are an agent, choose a NAME:SESSION of your own, such as `grok:` and a random word,
and add `--caller NAME:SESSION` to every dispatch command.
"""


def guide(caller: Caller, only: str | None = None) -> str:
    """The guide for `caller`, with the collection steps of every host or of `only` that one."""
    sections, present = [], clis.present(os.environ)
    for cli in [clis.get(only)] if only else present:
        if cli.host:
            elsewhere = caller.host != cli.name and clis.exists(caller.host)
            steps = cli.host.steps(None if elsewhere or caller.is_person else str(caller))
            sections.append(f"### In {cli.title}\n\n{steps}")
    template = Path(__file__).with_name("guide.md").read_text(encoding="utf-8")
    identity = UNIDENTIFIED if caller.is_person else ""
    agents = ", ".join(f"`{cli.name}`" for cli in present)
    return template.format(identity=identity, agents=agents, steps="\n\n".join(sections)).rstrip()
