"""The pytest entry point."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim(id, claim, ...): a clivet probe")
    config.addinivalue_line("markers", "covers(id): this test shows the claim with that id")
