"""`clivet mcp`: what a server offers, and what of that each CLI gives its model."""
