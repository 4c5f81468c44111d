"""The instructions that a model reads before it uses dispatch."""

from pathlib import Path

from clivet_runtime import agents
from clivet_runtime.hosts.host import host, session_of

UNIDENTIFIED = """
dispatch cannot tell which session you are, so you share the inbox of `user` with every other such
caller. If you are an agent, choose a NAME:SESSION of your own, such as `grok:` and a random word,
and add `--caller NAME:SESSION` to every dispatch command.
"""


def guide(caller: str, only: str | None = None) -> str:
    """The guide for `caller`, with the collection steps of every host or of `only` that one."""
    own, _ = session_of(caller)
    sections = []
    for agent in [only] if only else agents.NAMES:
        cli = host(agent)
        sections.append(f"### In {cli.TITLE}\n\n{cli.steps(caller if agent == own else None)}")
    template = Path(__file__).with_name("guide.md").read_text(encoding="utf-8")
    identity = UNIDENTIFIED if caller == "user" else ""
    return template.format(identity=identity, steps="\n\n".join(sections)).rstrip()
