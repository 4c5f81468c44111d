"""What a kept lab holds beside its folders."""

import json
from collections.abc import Iterable
from pathlib import Path

from clivet.model import Request


def save_requests(requests: Iterable[Request], path: Path) -> None:
    """One line for each request. The headers are left out, since they carry keys."""
    with path.open("w", encoding="utf-8") as file:
        for request in requests:
            fields = ("cli", "kind", "session", "model", "body")
            print(json.dumps({name: getattr(request, name) for name in fields}), file=file)
