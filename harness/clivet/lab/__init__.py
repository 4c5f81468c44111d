"""The throw-away world in which one cell runs."""

from clivet.lab.gates import Gate
from clivet.lab.lab import Lab
from clivet.model.live import Live

__all__ = ["Gate", "Lab", "Live"]
