"""Grok's own files, as the sandbox needs to know them."""

from clivet_runtime.system.sandbox.state import State

STATE = State(
    settings="config.toml",
    sign_ins=("auth.json", "mcp_credentials.json"),
    refresh_token="refresh_token",
    fresh=("sessions", "*.db*", "active_sessions.json"),
)
