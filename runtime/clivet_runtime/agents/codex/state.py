"""Codex's own files, as the sandbox needs to know them."""

from clivet_runtime.system.sandbox.state import State

STATE = State(
    settings="config.toml",
    sign_ins=("auth.json", ".credentials.json"),
    refresh_token="refresh_token",
    fresh=("sessions", "archived_sessions", "session_index.jsonl", "history.jsonl", "*.sqlite*"),
)
