"""A CLI's raw protocol for probes: synchronous, and with none of dispatch's workarounds."""

from clivet.probe.connection import Reply
from clivet.probe.session import Raw, Starter

__all__ = ["Raw", "Reply", "Starter"]
