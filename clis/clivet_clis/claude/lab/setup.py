"""A home for Claude Code."""

import contextlib
import json
from collections.abc import Iterator

from clivet.clis.base import McpServer, Settings, Setup, Site


class ClaudeSetup(Setup):
    def environment(self, site: Site) -> dict[str, str]:
        return {
            "ANTHROPIC_BASE_URL": site.model_url,
            "ANTHROPIC_API_KEY": site.key,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1",
            "CLAUDE_CODE_GATEWAY_HINT_HEADERS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_TMPDIR": str(site.home.parent / "tmp"),
            "ENABLE_TOOL_SEARCH": "false",
            # Claude Code refuses the full tier to root without it, and CI often runs as root.
            "IS_SANDBOX": "1",
        }

    def settings(self, site: Site) -> Settings:
        # Claude Code looks for instructions and servers in every folder above, even past `.git`.
        above = [
            f"{folder.as_posix().rstrip('/')}/{name}"
            for folder in site.home.parent.parents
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
                "skipDangerousModePermissionPrompt": True,
            },
            ".claude.json": {
                "hasCompletedOnboarding": True,
                "projects": {site.workspace.as_posix(): trusted, site.home.as_posix(): trusted},
                "customApiKeyResponses": {"approved": [site.key[-20:]], "rejected": []},
            },
        }

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        return {".claude.json": {"mcpServers": {name: {"type": "stdio", **server.table()}}}}


def _servers_above(site: Site) -> Iterator[str]:
    for folder in site.home.parent.parents:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            yield from json.loads((folder / ".mcp.json").read_bytes())["mcpServers"]
