"""How Grok marks the commands that it runs."""

SESSION_VARIABLE = "GROK_SESSION_ID"

HOST_VARIABLES = (SESSION_VARIABLE, "GROK_AGENT")
