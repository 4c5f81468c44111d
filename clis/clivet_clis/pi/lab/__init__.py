"""What the harness knows of Pi."""
