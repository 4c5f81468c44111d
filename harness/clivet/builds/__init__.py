"""The CLI builds under test: what a spec means, and where its binary is."""

from clivet.builds.cache import Build, cache_directory, fetch, in_use, is_cached, platform_tag
from clivet.builds.specs import Spec, parse, published, resolve

__all__ = [
    "Build",
    "Spec",
    "cache_directory",
    "fetch",
    "in_use",
    "is_cached",
    "parse",
    "platform_tag",
    "published",
    "resolve",
]
