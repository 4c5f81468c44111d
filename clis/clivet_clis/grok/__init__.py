"""All that clivet knows of Grok. `cli` ties it together."""
