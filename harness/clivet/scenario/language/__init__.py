"""Reads a scenario file and finds its mistakes. It starts no CLI."""
