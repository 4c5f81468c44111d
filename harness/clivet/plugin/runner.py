"""The two things that pytest offers under private names alone."""

import pytest
from _pytest.runner import runtestprotocol


def run_unreported(item: pytest.Item, nextitem: pytest.Item | None) -> None:
    """Set the item up, call it and tear it down, with no report to anyone."""
    runtestprotocol(item, log=False, nextitem=nextitem)


def tear_down_for(session: pytest.Session, nextitem: pytest.Item | None) -> None:
    """Close the fixtures that the next item does not share, as running an item would."""
    session._setupstate.teardown_exact(nextitem)
