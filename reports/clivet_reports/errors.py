"""The one error that this package raises."""


class ReportError(Exception):
    """A record, note, template or page cannot be used. The message names the file and the cause."""
