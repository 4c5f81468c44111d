"""Drives a CLI's interactive interface in a pseudo-terminal."""
