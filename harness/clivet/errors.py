"""The harness's errors. Each says who is at fault, and none says anything about a claim."""


class ClivetError(Exception):
    """The harness or the machine is at fault. A cell that meets one is an `error`."""


class UsageError(ClivetError):
    """The command line or a scenario is at fault. Nothing has run."""


class CliError(ClivetError):
    """The CLI under test died, hung or could not be understood."""


class NotRun(Exception):
    """The cell cannot run here. The message is the reason."""
