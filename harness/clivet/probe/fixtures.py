"""The `raw` fixture, which the plugin loads once it has collected a probe."""

from collections.abc import Iterator
from typing import Any

import pytest

from clivet.builds import Build
from clivet.lab import Lab
from clivet.probe.session import Starter
from clivet.scenario.route import Deadline


@pytest.fixture
def raw(build: Build, lab: Lab, deadline: Deadline, check: Any) -> Iterator[Starter]:
    """Starts the CLI under test on its own protocol."""
    starter = Starter(build, lab, deadline)
    yield starter
    starter.close()
    for cli in starter.started:
        for message in cli.messages:
            check.saw("protocol", cli.kind_of(message), message)
