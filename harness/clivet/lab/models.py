"""Two models that a build really offers. The ids change with the version."""

import difflib
import functools
from collections.abc import Sequence
from typing import Any

from clivet import clis
from clivet.builds import Build
from clivet.errors import CliError


class Models(Sequence[str]):
    """The model that sessions start on, and another. The build is asked only if they are used."""

    def __init__(self, build: Build) -> None:
        self._build = build

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        return _offered(self._build)[index]


@functools.cache
def _offered(build: Build) -> tuple[str, str]:
    from clivet.lab.lab import Lab

    usual = clis.dialect(build.cli).models
    if build.version == clis.package(build.cli).pin:
        return usual
    with Lab([build]) as lab:
        models = lab.start_daemon().models(build.cli)
    first = next((model["id"] for model in models if model["default"]), usual[0])
    others = [model["id"] for model in models if model["id"] != first]
    if not others:
        raise CliError(f"{build} offers only one model, and this claim needs two")
    return first, difflib.get_close_matches(usual[1], others, n=1, cutoff=0)[0]
