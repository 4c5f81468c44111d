"""The base of steps, checks and rules."""

from typing import Any, ClassVar, Self

from pydantic import model_validator

from clivet.claims.claim import ForClis
from clivet.claims.fields import (
    exactly_one,
)


class Choice(ForClis):
    """A mapping with exactly one of several keys, which says what kind of thing it is."""

    kinds: ClassVar[tuple[str, ...]]

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        exactly_one(self, self.kinds, f"a {type(self).__name__.lower()}")
        return self

    @property
    def kind(self) -> str:
        return next(key for key in self.kinds if getattr(self, key) is not None)

    @property
    def body(self) -> Any:
        return getattr(self, self.kind)
