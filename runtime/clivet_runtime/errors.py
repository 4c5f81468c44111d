"""The one error that dispatch shows to its callers."""


class DispatchError(Exception):
    """Something a caller can act on. The message is one line that names the cause and the fix."""

    exit_code = 1


class UsageError(DispatchError):
    """The command itself is wrong, whatever the state of the daemon."""

    exit_code = 2
