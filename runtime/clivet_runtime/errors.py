"""The errors that dispatch shows to its callers."""

lazy from clivet_runtime import replies


class DispatchError(Exception):
    """Something a caller can act on. The message is one line that names the cause and the fix."""

    exit_code = 1


class UsageError(DispatchError):
    """The command itself is wrong, whatever the state of the daemon."""

    exit_code = 2


class TaskFailed(DispatchError):
    """The task of a `run` did not complete."""

    def __init__(self, outcome: replies.Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        status, cause = self.outcome["status"], self.outcome["cause"]
        fate = status if status == "failed" else f"was {status}"
        return f"task {self.outcome['id']} {fate}{f': {cause}' if cause else ''}"
