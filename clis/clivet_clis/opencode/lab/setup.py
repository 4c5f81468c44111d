"""A home for OpenCode."""

from collections.abc import Mapping
from typing import Any, ClassVar

from clivet.clis.base import McpServer, Settings, Setup, Site
from clivet.clis.features import Features, Switch
lazy from clivet_clis.opencode.lab.dialect import DIALECT

CONFIG = ".config/opencode/opencode.json"
_PLUGIN_API = {"dependencies": {"@opencode-ai/plugin": "*"}}


class OpenCodeSetup(Setup, Features):
    switches: ClassVar[Mapping[str, Switch]] = {
        "updates": Switch({"OPENCODE_DISABLE_AUTOUPDATE": "1"}),
    }
    version_header = "user-agent"
    native = True

    def environment(self, site: Site) -> dict[str, str]:
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_LSP_DOWNLOAD": "1"}

    def settings(self, site: Site) -> Settings:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{site.model_url}/v1", "apiKey": site.key},
            "models": {model: _model() for model in DIALECT.models},
        }
        config = {
            "$schema": "https://opencode.ai/config.json",  # Or OpenCode would write it in.
            "model": f"lab/{DIALECT.models[0]}",
            "enabled_providers": ["lab"],
            "provider": {"lab": provider},
        }
        # With these it takes its plugin API for installed, and does not go to npm at each start.
        return {
            CONFIG: config,
            ".config/opencode/package-lock.json": {"packages": {"": _PLUGIN_API}},
            ".config/opencode/node_modules/.package-lock.json": {},
        }

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        local = {"command": [server.command, *server.args], "environment": dict(server.env)}
        return {CONFIG: {"mcp": {name: {"type": "local", **local}}}}

    def only_model(self, model: str) -> Switch:
        provider = {"lab": {"models": {model: _model()}}}
        return Switch(settings={CONFIG: {"model": f"lab/{model}", "provider": provider}})


def _model() -> dict[str, Any]:
    return {
        "reasoning": True,
        "modalities": {"input": ["text", "image"], "output": ["text"]},
        "limit": {"context": 131_072, "output": 32_000},
    }
