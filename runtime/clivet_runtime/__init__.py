"""dispatch: runs Claude Code, Codex and Grok as each other's sub-agents."""

__version__ = "0.2.0"
