"""All about OpenCode."""
