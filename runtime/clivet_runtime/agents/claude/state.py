"""Claude Code's own files, as the sandbox needs to know them."""

from clivet_runtime.system.sandbox.state import State

STATE = State(
    settings="settings.json",
    sign_ins=(".credentials.json",),
    refresh_token="refreshToken",
    fresh=("projects", "sessions", "history.jsonl"),
    beside=(".claude.json", ".cache/claude", ".cache/claude-cli-nodejs", ".local/state/claude"),
)
