"""A home for Grok."""

import os
from collections.abc import Mapping
from typing import ClassVar

from clivet.clis.base import McpServer, Settings, Setup, Site
from clivet.clis.features import Features, Switch
from clivet_clis.grok.lab.tool_search import GrokToolSearch

_CONFIG = ".grok/config.toml"


class GrokSetup(Setup, Features):
    switches: ClassVar[Mapping[str, Switch]] = {
        # Grok moves a command, and so a gate, to the background after 15 s.
        "auto-background": Switch({"GROK_FOREGROUND_BLOCK_BUDGET_MS": "600000"}),
        "folder-trust": Switch({"GROK_FOLDER_TRUST": "0"}),
        "prompt-suggestions": Switch({"GROK_PROMPT_SUGGESTIONS": "false"}),
        "telemetry": Switch({"GROK_TELEMETRY_ENABLED": "false"}),
        "turn-summaries": Switch({"GROK_TURN_SUMMARY": "0"}),
        "updates": Switch({"GROK_DISABLE_AUTOUPDATER": "1"}),
    }
    tool_search = GrokToolSearch()
    version_header = "user-agent"
    native = True
    impatient = True  # If its list of models is late, it goes on in another wire format.

    def environment(self, site: Site) -> dict[str, str]:
        url = f"{site.model_url}/v1"
        # It would pick PowerShell, and may ask the system for the user's real profile.
        windows = {"GROK_SHELL": "bash", "GROK_HOME": str(site.home / ".grok")}
        return {
            "XAI_API_KEY": site.key,
            "GROK_MODELS_BASE_URL": url,
            "GROK_XAI_API_BASE_URL": url,
            "GROK_CLI_CHAT_PROXY_BASE_URL": url,
            **(windows if os.name == "nt" else {}),
        }

    def settings(self, site: Site) -> Settings:
        return {_CONFIG: {}}

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        return {_CONFIG: {"mcp_servers": {name: server.table()}}}
