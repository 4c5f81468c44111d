"""Who is at the other end of a connection."""

from typing import NamedTuple


class Peer(NamedTuple):
    """A client of our own user. Other users never get as far as having a Peer."""

    pid: int
    sandboxed: bool
    """It is confined in a way that we are not, or it could not be inspected."""
