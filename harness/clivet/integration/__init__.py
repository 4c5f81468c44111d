"""Labs for users' own tests and commands: the `agent_lab` fixture, `clivet exec` and `clivet mcp`."""
