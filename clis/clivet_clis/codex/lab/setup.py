"""A home for Codex."""

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from clivet.clis.base import McpServer, Settings, Setup, Site
from clivet.clis.features import Features, Switch
from clivet.errors import CliError
from clivet_clis.codex.lab.tool_search import CodexToolSearch

_CONFIG = ".codex/config.toml"


def _switch(**config: Any) -> Switch:
    return Switch(settings={_CONFIG: config})


class CodexSetup(Setup, Features):
    # Running their migrations takes a fifth of a first turn.
    first_start_files = (".codex/*.sqlite", ".codex/*.sqlite-wal")
    first_start_arguments = ("app-server",)
    switches: ClassVar[Mapping[str, Switch]] = {
        "animations": _switch(tui={"animations": False}),
        "model-notice": _switch(notice={"model_migrations": {"gpt-5.5": "gpt-6-sol"}}),
        "plugins": _switch(features={"plugins": False}),
        "retries": _switch(
            features={"unbounded_connection_retries": False},
            model_providers={"lab": {"request_max_retries": 0, "stream_max_retries": 0}},
        ),
        "shared-server": _switch(features={"daemon_auto_start": False}),
        "telemetry": _switch(analytics={"enabled": False}),
        "updates": _switch(check_for_update_on_startup=False),
    }
    tool_search = CodexToolSearch()
    version_header = "user-agent"
    native = True

    def environment(self, site: Site) -> dict[str, str]:
        # On Windows it asks the system for the user's real profile, whatever USERPROFILE says.
        home = {"CODEX_HOME": str(site.home / ".codex")} if os.name == "nt" else {}
        return {"CODEX_LAB_KEY": site.key, **home}

    def settings(self, site: Site) -> Settings:
        provider = {
            "name": "lab",
            "base_url": f"{site.model_url}/v1",
            "env_key": "CODEX_LAB_KEY",
        }
        return {
            _CONFIG: {
                "model_provider": "lab",
                "model_providers": {"lab": provider},
            }
        }

    def only_model(self, model: str) -> Switch:
        return _switch(model=model)

    def mcp_settings(self, name: str, server: McpServer) -> Settings:
        return {_CONFIG: {"mcp_servers": {name: server.table()}}}

    def trust_workspace(self, site: Site) -> Settings:
        # Only where it matters, so that claims about trust itself can start without any.
        if not (site.workspace / ".codex").exists():
            return {}
        return {_CONFIG: {"projects": {str(site.workspace): {"trust_level": "trusted"}}}}

    def trust_hooks(self, executable: Path, site: Site, env: Mapping[str, str]) -> Settings:
        folders = (site.home / ".codex", site.workspace / ".codex")
        configs = [path for folder in folders if (path := folder / "config.toml").exists()]
        inline = any(b"[hooks" in config.read_bytes() for config in configs)
        files = [site.home / ".codex/plugins", *(folder / "hooks.json" for folder in folders)]
        if not inline and not any(path.exists() for path in files):
            return {}
        # Only Codex knows the hash under which it trusts a hook.
        messages = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "clivet", "version": "1"}},
            },
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(site.workspace)]}},
        ]
        with subprocess.Popen(
            [executable, "app-server"],
            cwd=site.workspace,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
        ) as server:
            assert server.stdin and server.stdout
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            answers = (line for line in map(json.loads, server.stdout) if line.get("id") == 2)
            answer: dict[str, Any] = next(answers, {})
            server.terminate()
        if "result" not in answer:
            raise CliError(f"codex did not list its hooks: {answer.get('error', 'it exited')}")
        hooks = [hook for folder in answer["result"]["data"] for hook in folder["hooks"]]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        return {_CONFIG: {"hooks": {"state": state}}}
