"""A home for Pi."""

from collections.abc import Mapping
from typing import Any, ClassVar

from clivet.clis.base import McpServer, Settings, Setup, Site
from clivet.clis.features import Features, Switch
lazy from clivet_clis.pi.lab.dialect import DIALECT

MCP = ".pi/agent/mcp.json"
DIRECT = {"exposure": "direct"}
"""By default a server's tools can be called only from scripts."""
_SETTINGS, _MODELS = ".pi/agent/settings.json", ".pi/agent/models.json"


class PiSetup(Setup, Features):
    switches: ClassVar[Mapping[str, Switch]] = {
        "folder-trust": Switch(settings={_SETTINGS: {"defaultProjectTrust": "always"}}),
        "updates": Switch({"PI_OFFLINE": "1"}),
    }

    def environment(self, site: Site) -> dict[str, str]:
        return {}

    def settings(self, site: Site) -> Settings:
        provider = {
            "baseUrl": f"{site.model_url}/v1",
            "api": "openai-completions",
            "apiKey": site.key,
            "compat": {"sendSessionAffinityHeaders": True},
            "models": [_model(model) for model in DIALECT.models],
        }
        return {
            _MODELS: {"providers": {"lab": provider}},
            _SETTINGS: {"defaultProvider": "lab", "defaultModel": DIALECT.models[0]},
        }

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        return {MCP: {"mcpServers": {name: server.table() | DIRECT}}}

    def only_model(self, model: str) -> Switch:
        models = {"providers": {"lab": {"models": [_model(model)]}}}
        return Switch(settings={_MODELS: models, _SETTINGS: {"defaultModel": model}})


def _model(id: str) -> dict[str, Any]:
    return {"id": id, "reasoning": True, "input": ["text", "image"]}
