"""A stand-in CLI in memory, for what a real one cannot be made to say. It is never evidence."""

import asyncio
import functools
import json
from pathlib import Path

from clivet_runtime.agents import drivers
from clivet_runtime.clis import driver
from clivet_runtime.clis.transport import Channel

GROK_MODELS = {"currentModelId": "m", "availableModels": [{"modelId": "m", "_meta": {}}]}
GROK_GATES = {"_meta": {"x.ai/hooks": {"blockingEvents": ["pre_tool_use"]}}}
USUAL = {
    "claude": {"initialize": {}, "get_settings": {"applied": {"model": "m"}}},
    "codex": {
        "initialize": {},
        "config/read": {"config": {}},
        "model/list": {"data": []},
        "thread/start": {
            "thread": {"id": "s"},
            "model": "m",
            "sandbox": {"type": "dangerFullAccess"},
        },
    },
    "grok": {
        "initialize": {"agentCapabilities": GROK_GATES},
        "session/new": lambda peer, _: (
            peer.notify("_x.ai/mcp_initialized") or {"sessionId": "s", "models": GROK_MODELS}
        ),
    },
}


class Peer:
    """`replies` maps a method to a result, a function of (peer, params), or an exception."""

    def __init__(self, cli, replies=None, emit=None, **launch):
        self.cli, self.replies = cli, USUAL[cli] | (replies or {})
        self.signals, self.received, self.trace = [], [], []
        self.output = asyncio.StreamReader()
        self.channel = Channel(self.output, self, self.trace.append)
        launch = driver.Launch(cli, Path("work").absolute(), {}, **{"tier": "full"} | launch)
        self.driver = drivers.create(cli, launch, emit or self.signals.append)

    async def open(self):
        await self.driver.open(self.channel)
        return self

    def say(self, message):
        self.output.feed_data(json.dumps(message).encode() + b"\n")

    def notify(self, method, **params):
        self.say({"method": method, "params": params})

    async def settled(self):
        """Let the driver handle all that has been said, and whatever that sets off."""
        for _ in range(50):
            await asyncio.sleep(0)

    def of(self, kind):
        return [signal for signal in self.signals if type(signal) is kind]

    def write(self, data):
        message = json.loads(data)
        self.received.append(message)
        params = message.get("request") or message.get("params")
        method = message.get("method") or (params or {}).get("subtype")
        if method not in self.replies:
            return
        result = self.replies[method]
        result = result(self, params) if callable(result) else result
        failed = isinstance(result, Exception)
        if self.cli == "claude":
            body = {"subtype": "error", "error": str(result)} if failed else {"response": result}
            body["request_id"] = message["request_id"]
            self.say({"type": "control_response", "response": body})
        else:
            body = {"error": {"code": -1, "message": str(result)}} if failed else {"result": result}
            self.say({"id": message["id"], **body})


def in_a_loop(test):
    """Runs an async test, which pytest alone does not."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(asyncio.wait_for(test(*args, **kwargs), 60))

    return run
