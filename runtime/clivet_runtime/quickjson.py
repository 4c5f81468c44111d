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
    try:
        text = line.decode("utf-8").strip(" \t\r\n")
        value, end = _json.make_scanner(_DEFAULTS)(text, 0)
        if end == len(text):
            return value
    except (ValueError, StopIteration, SystemError):  # It has no errors of its own to raise.
        pass
    import json

    return json.loads(line)


def _refuse(value: object) -> None:
    raise TypeError(f"a {type(value).__name__} has no JSON form")
