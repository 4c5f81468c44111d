"""All that clivet knows of Codex. `cli` ties it together."""
