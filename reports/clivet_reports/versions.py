"""The order of CLI versions."""

from functools import cache

from packaging.version import InvalidVersion, Version


@cache
def version_key(version: str) -> tuple[Version, str]:
    """A build given by path may call itself anything. Such names sort before every release."""
    try:
        return Version(version), version
    except InvalidVersion:
        return Version("0"), version
