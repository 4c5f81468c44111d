"""What the harness knows of OpenCode."""
