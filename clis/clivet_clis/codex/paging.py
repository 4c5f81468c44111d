"""Lists that the app-server gives in pages."""

from collections.abc import AsyncIterator
from typing import Any

from clivet_runtime.clis.transport import AgentError, Channel


async def pages(server: Channel, method: str, **params: Any) -> AsyncIterator[Any]:
    """Each entry in turn. A page is asked for only when it is needed."""
    cursors: set[str] = set()
    while True:
        page = await server.request(method, params)
        for entry in page["data"]:
            yield entry
        if not (cursor := page.get("nextCursor")):
            return
        if cursor in cursors:
            raise AgentError(f"Codex's {method} goes round in circles")
        cursors.add(cursor)
        params["cursor"] = cursor
