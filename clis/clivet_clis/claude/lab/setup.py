"""A home for Claude Code."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from clivet.clis.base import McpServer, Settings, Setup, Site
from clivet.clis.features import Features, Switch
from clivet_clis.claude.lab.tool_search import ClaudeToolSearch


class ClaudeSetup(Setup, Features):
    switches: ClassVar[Mapping[str, Switch]] = {
        "background-traffic": Switch({"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}),
        "full-access-warning": Switch(
            settings={".claude/settings.json": {"skipDangerousModePermissionPrompt": True}}
        ),
        "retries": Switch({"CLAUDE_CODE_MAX_RETRIES": "0"}),
        # Claude Code refuses the full tier to root, and CI often runs as root.
        "root-check": Switch({"IS_SANDBOX": "1"}),
        "terminal-title": Switch({"CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1"}),
        "tool-search": Switch({"ENABLE_TOOL_SEARCH": "false"}),
    }
    tool_search = ClaudeToolSearch()
    version_header = "user-agent"
    native = True

    def environment(self, site: Site) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": site.model_url,
            "ANTHROPIC_API_KEY": site.key,
            "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",
            "CLAUDE_CODE_TMPDIR": str(site.home.parent / "tmp"),
        }

    def settings(self, site: Site) -> Settings:
        # Claude Code looks for instructions and servers in every folder above, even past `.git`.
        above = [
            f"{folder.as_posix().rstrip('/')}/{name}"
            for folder in _above(site)
            for name in (
                "CLAUDE.md",
                "CLAUDE.local.md",
                "AGENTS.md",
                ".claude/*.md",
                ".claude/rules/**",
            )
        ]
        trusted = {"hasTrustDialogAccepted": True}
        return {
            ".claude/settings.json": {
                "claudeMdExcludes": above,
                "disabledMcpjsonServers": list(_servers_above(site)),
            },
            ".claude.json": {
                "hasCompletedOnboarding": True,
                "projects": {site.workspace.as_posix(): trusted, site.home.as_posix(): trusted},
                "customApiKeyResponses": {"approved": [site.key[-20:]], "rejected": []},
            },
        }

    def only_model(self, model: str) -> Switch:
        # Sub-agents and side requests ask for a family, which a gateway may not have.
        families = [f"ANTHROPIC_DEFAULT_{name}_MODEL" for name in ("OPUS", "SONNET", "HAIKU")]
        return Switch(env=dict.fromkeys(["ANTHROPIC_MODEL", *families], model))

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        return {".claude.json": {"mcpServers": {name: {"type": "stdio", **server.table()}}}}


def _above(site: Site) -> list[Path]:
    """The user's home can lie above a workspace of their own, wherever the lab is."""
    return sorted({*site.home.parent.parents, Path.home()})


def _servers_above(site: Site) -> Iterator[str]:
    for folder in _above(site):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            yield from json.loads((folder / ".mcp.json").read_bytes())["mcpServers"]
