"""The two things that asyncio's Windows loop offers under private names alone.

Its public pipe server cannot set an access list, or refuse remote clients.
"""

import asyncio
import sys
from asyncio import windows_utils
from typing import Any

assert sys.platform == "win32"


async def accept(pipe: windows_utils.PipeHandle) -> None:
    """Wait for a client of this instance."""
    loop: Any = asyncio.get_running_loop()
    await loop._proactor.accept_pipe(pipe)


def attach(pipe: windows_utils.PipeHandle, protocol: asyncio.Protocol) -> None:
    loop: Any = asyncio.get_running_loop()
    loop._make_duplex_pipe_transport(pipe, protocol)
