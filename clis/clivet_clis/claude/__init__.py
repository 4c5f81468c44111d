"""All that clivet knows of Claude Code. `cli` ties it together."""
