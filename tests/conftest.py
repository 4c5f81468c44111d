import functools
import signal

import pytest
from hypothesis import HealthCheck, settings

from clivet import builds, clis
from clivet.lab import Lab

settings.register_profile(
    "clivet",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("clivet")

# A shell's `&` has Ctrl-C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "pinned" in getattr(item, "fixturenames", ()):
            item.add_marker("real_cli")


@pytest.fixture(scope="session")
def pinned():
    """`pinned("codex")` is the pinned build, fetched on first use."""
    return functools.cache(builds.fetch)


@pytest.fixture(params=clis.defaults())
def each_cli(request):
    return request.param


@pytest.fixture
def make_lab(pinned):
    """`make_lab("claude", "grok", rules=[...])` is an open lab that ends with the test."""
    labs = []

    def make(*names, **options):
        labs.append(Lab(map(pinned, names), **options).__enter__())
        return labs[-1]

    yield make
    for lab in reversed(labs):
        lab.__exit__()
