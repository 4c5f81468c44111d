"""The Linux file sandbox: a copy-on-write home and project, with secrets masked."""

from clivet_runtime.sandbox.box import Sandbox, homes
from clivet_runtime.sandbox.changes import Change, Changes
from clivet_runtime.sandbox.command import confine, unavailable

__all__ = ["Change", "Changes", "Sandbox", "confine", "homes", "unavailable"]
