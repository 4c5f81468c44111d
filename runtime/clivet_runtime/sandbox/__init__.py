"""The Linux file sandbox: a copy-on-write home and project, with secrets masked."""

lazy from clivet_runtime.sandbox.box import Sandbox, homes
lazy from clivet_runtime.sandbox.changes import Change, Changes, Choices
lazy from clivet_runtime.sandbox.command import confine, unavailable

__all__ = ["Change", "Changes", "Choices", "Sandbox", "confine", "homes", "unavailable"]
