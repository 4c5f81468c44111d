"""Grok's own files, as the sandbox needs to know them."""

from clivet_runtime.system.sandbox.state import State

STATE = State(
    settings="config.toml",
    sign_in="auth.json",
    refresh_token="refresh_token",
    fresh=("sessions", "*.sqlite*"),
)
