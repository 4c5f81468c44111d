"""Two models that a build really offers. The ids change with the version."""

import difflib
from collections.abc import Callable, Sequence
from typing import Any

from clivet import clis
from clivet.builds import Build
from clivet.errors import CliError, NotRun
from clivet_runtime.replies import Model


class Models(Sequence[str]):
    """The model that sessions start on, and another. The build is asked only if they are used."""

    def __init__(self, ask: Callable[[], tuple[str, ...]]) -> None:
        self._ask = ask

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        found = self._ask()
        if index == len(found) == 1:
            raise NotRun("needs two models, and --model names one")
        return found[index]


def two_of(build: Build, models: Sequence[Model]) -> tuple[str, str]:
    usual = clis.dialect(build.cli).models
    first = next((model["id"] for model in models if model["default"]), usual[0])
    others = [model["id"] for model in models if model["id"] != first]
    if not others:
        raise CliError(f"{build} offers only one model, and this claim needs two")
    return first, difflib.get_close_matches(usual[1], others, n=1, cutoff=0)[0]
