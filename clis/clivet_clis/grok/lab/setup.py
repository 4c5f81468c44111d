"""A home for Grok."""

import os

from clivet.clis.base import McpServer, Settings, Setup, Site

_CONFIG = ".grok/config.toml"


class GrokSetup(Setup):
    def environment(self, site: Site) -> dict[str, str]:
        url = f"{site.model_url}/v1"
        # It would pick PowerShell, and may ask the system for the user's real profile.
        windows = {"GROK_SHELL": "bash", "GROK_HOME": str(site.home / ".grok")}
        return {
            "XAI_API_KEY": site.key,
            "GROK_MODELS_BASE_URL": url,
            "GROK_XAI_API_BASE_URL": url,
            "GROK_CLI_CHAT_PROXY_BASE_URL": url,
            "GROK_DISABLE_AUTOUPDATER": "1",
            "GROK_TELEMETRY_ENABLED": "false",
            "GROK_TURN_SUMMARY": "0",
            "GROK_PROMPT_SUGGESTIONS": "false",
            "GROK_FOLDER_TRUST": "0",
            **(windows if os.name == "nt" else {}),
            # By default Grok moves a command, and so a gate, to the background after 15 s.
            "GROK_FOREGROUND_BLOCK_BUDGET_MS": "600000",
        }

    def settings(self, site: Site) -> Settings:
        return {_CONFIG: {}}

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        return {_CONFIG: {"mcp_servers": {name: server.table()}}}
