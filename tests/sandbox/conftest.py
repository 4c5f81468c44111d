import pytest

from clivet_runtime import sandbox
from tests.sandbox.world import PATH, World


@pytest.fixture
def world(tmp_path):
    if reason := sandbox.unavailable({"PATH": PATH}):
        pytest.skip(reason)
    made = World(tmp_path)
    yield made
    made.box.remove()
