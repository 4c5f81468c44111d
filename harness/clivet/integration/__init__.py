"""Labs for users' own tests and commands: `agent_lab`, `clivet exec` and `clivet mcp`."""
