"""What every driver of the protocol asks and answers alike, however its agent marks turns."""

from typing import Any

from clivet_runtime.agents.acp import protocol
from clivet_runtime.agents.base import BaseDriver
from clivet_runtime.clis.transport import AgentError, Channel, JsonRpc, Message


class AcpClient(BaseDriver):
    envelope = JsonRpc()

    async def greet(self, channel: Channel) -> Message:
        self.listen(channel)
        greeting = await channel.request("initialize", protocol.INTRODUCTION)
        if (version := greeting.get("protocolVersion", 1)) != 1:
            raise AgentError(f"it speaks version {version} of the Agent Client Protocol, not 1")
        return greeting

    async def open_session(self, method: str, **more: Any) -> Message:
        """`method` is `session/new`, or one that takes a `sessionId`."""
        place = {"cwd": str(self.launch.cwd), "mcpServers": []}
        return await self.channel.request(method, place | more)

    def cancel(self, session: str) -> None:
        self.channel.send(JsonRpc().notification("session/cancel", {"sessionId": session}))

    def decline(self, key: Any, method: str) -> None:
        """For a request that dispatch does not know."""
        self.turns.unknown(method)
        self.channel.refuse(key, "Nobody is here to answer this. Use `dispatch ask`.")
