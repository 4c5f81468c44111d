"""Tells a rejected request from other errors, and finds the field that it was rejected for.

Gateways have no common form of error, so this looks in the text for what the request held.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

_STATUSES = (400, 415, 422)

# These come as a 400 too, and a new version of the CLI is not their cause.
_OTHER_CAUSE = re.compile(
    r"credit|billing|quota|budget has|budget.?exceeded|usage limit|rate.?limit|api.?key"
    r"|context.?(length|window|size)|too long|model.?not.?found|(invalid|unknown|no such) model"
    r"""|model\b[^.]{0,40}(not found|not exist)|"param": ?"model\"""",
    re.IGNORECASE,
)
_PARAM = re.compile(r'"param":\s*"([^"]+)"')
_LOCATION = re.compile(r'"loc":\s*\[([^\]]+)\]')
_NAME = re.compile(r"[A-Za-z][\w-]*(?:\.[\w-]+|\[\d+\])*")
_STEP = re.compile(r"[A-Za-z][\w-]*")
_INTRODUCED = re.compile(r"""(?:['`"]|(?:param(?:eter)?|field|argument|property|key)s?:? )$""")
_FREE_FORM = frozenset(["input_schema", "parameters", "schema"])
_ENVELOPE = frozenset(["type", "message", "model", "name", "text"])


def is_rejection(status: int, text: str) -> bool:
    return status in _STATUSES and not _OTHER_CAUSE.search(text)


def rejected_field(text: str, headers: Mapping[str, str], body: Mapping[str, Any]) -> str:
    """A field, a type of item or a beta flag. It is empty if the error names none."""
    text = text.replace('\\"', '"')
    if (param := _PARAM.search(text)) and param[1] != "None":
        return _plain(param[1])
    if location := _LOCATION.search(text):
        return _plain(location[1]).removeprefix("body.")
    sent = set(_names(body))
    for name, value in headers.items():
        if "beta" in name:
            sent |= {name, *map(str.strip, value.split(","))}
    found = []
    for match in _NAME.finditer(text):
        name, steps = _plain(match[0]), _STEP.findall(match[0])
        if not steps[-1:] or steps[-1] not in sent or steps[0] not in sent or name in _ENVELOPE:
            continue
        # A plain word such as "input" is prose, unless it is set off as a name.
        before, after = text[max(0, match.start() - 12) : match.start()], text[match.end() :][:2]
        set_off = after != '":' and (after[:1] == ":" or _INTRODUCED.search(before))
        if set_off or not name.isalpha():
            found.append(name)
    # A header is named before the value in it that is at fault.
    return next((name for name in found if name not in headers), found[0] if found else "")


def _plain(path: str) -> str:
    """Without its indices, which change with the conversation."""
    return ".".join(_STEP.findall(path))


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _names(item)
    elif isinstance(value, Mapping):
        for name, item in value.items():
            yield name
            if name in ("type", "role") and isinstance(item, str):
                yield item
            elif name not in _FREE_FORM:
                yield from _names(item)
