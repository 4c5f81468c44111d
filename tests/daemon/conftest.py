import pytest

from tests.daemon.rig import Rig
from tests.daemon.world import World


@pytest.fixture
def rig(tmp_path):
    rig = Rig(tmp_path)
    yield rig
    rig.kill()
    rig.client().daemon_stop(force=True)
    assert "Traceback" not in rig.log()


@pytest.fixture
def world():
    world = World()
    yield world
    world.store.close()
