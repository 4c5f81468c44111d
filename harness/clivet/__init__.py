"""Runs claims against the real Claude Code, Codex and Grok, and judges by their own logs."""
