"""Claude Code in a lab: how it is fetched, set up and driven."""
