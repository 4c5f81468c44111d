"""The CLI builds under test: what a spec means, and where its binary is."""

from clivet.builds.cache import (
    Build,
    cache_directory,
    fetch,
    hash_memory,
    in_use,
    is_cached,
    platform_tag,
    published_hash,
)
from clivet.builds.specs import Spec, parse, published, resolve

__all__ = [
    "Build",
    "Spec",
    "cache_directory",
    "fetch",
    "hash_memory",
    "in_use",
    "is_cached",
    "parse",
    "platform_tag",
    "published",
    "published_hash",
    "resolve",
]
