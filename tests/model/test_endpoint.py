"""Closing a lab's model leaves no connection open, however far it had got."""

import asyncio
import gc
import socket
from types import SimpleNamespace

import pytest

from clivet.model.endpoint import Endpoint


@pytest.mark.parametrize("turns", range(6))
def test_a_connection_that_arrives_as_the_model_closes_is_closed(turns):
    async def connect_then_close(client):
        listener = socket.create_server(("127.0.0.1", 0))
        endpoint = Endpoint(SimpleNamespace(live=None))
        await endpoint.open(listener)
        client.connect(listener.getsockname())
        for _ in range(turns):
            await asyncio.sleep(0)
        await endpoint.close()

    with socket.socket() as client:
        asyncio.run(connect_then_close(client))
        gc.collect()  # A socket that was left open warns here.
        client.settimeout(60)
        try:
            heard = client.recv(1)
        except ConnectionError:
            heard = b""
    assert heard == b""
