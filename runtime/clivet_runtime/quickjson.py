"""JSON for the client, straight from the C half of the standard library's `json`.

The Python half imports `re`, which takes longer than all else that a `dispatch` call does.
"""

import _json
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEFAULTS: "Any" = SimpleNamespace(
    strict=True,
    object_hook=None,
    object_pairs_hook=None,
    parse_float=float,
    parse_int=int,
    parse_constant=float,
)


def dumps(value: object, *, ensure_ascii: bool = True) -> str:
    quote = _json.encode_basestring_ascii if ensure_ascii else _json.encode_basestring
    encode = _json.make_encoder(None, _refuse, quote, None, ": ", ", ", False, False, True)
    return "".join(encode(value, 0))


def loads(line: bytes) -> "Any":
    """Parse a line that the daemon wrote."""
    return _json.make_scanner(_DEFAULTS)(line.decode("ascii"), 0)[0]


def _refuse(value: object) -> None:
    raise TypeError(f"a {type(value).__name__} has no JSON form")
