"""The real daemon, with every agent played by the puppet. Usage: HOME IDLE_SECS [PATCH]"""

import asyncio
import sys
from pathlib import Path
from types import MappingProxyType

from clivet_runtime import clis, daemon
from clivet_runtime.agents import drivers
from clivet_runtime.clis import driver, signals
from clivet_runtime.clis.transport import AgentError, JsonRpc
from clivet_runtime.daemon import native
from clivet_runtime.errors import UsageError


class Puppeteer(driver.Driver):
    limits = MappingProxyType({"read": "It can change nothing."})
    resume_arguments = ("--resume",)

    def command(self):
        return [sys.executable, "-IS", str(Path(__file__).with_name("puppet.py"))]

    async def open(self, channel):
        self.channel = channel
        channel.listen(
            JsonRpc(), lambda it: self.emit(getattr(signals, it["signal"])(*it["fields"]))
        )
        if self.launch.model == "unknown":
            raise driver.UnknownModel("it has no model 'unknown'; use m1")
        await channel.request("open", {"session": self.launch.session, "model": self.launch.model})

    @classmethod
    def check(cls, launch, attachments=()):
        if "--loosen" in launch.flags and launch.tier == "read":
            raise UsageError("--loosen would loosen the tier")

    async def submit(self, message, text, attachments=()):
        text += "".join(f"\n{each.name}: {each.text}" for each in attachments)
        return (await self.channel.request("submit", {"message": message, "text": text}))["joined"]

    def decide(self, request, allow, reason=""):
        self.channel.send(JsonRpc().notification("decide", {"allow": allow, "reason": reason}))

    async def stop(self):
        pass

    async def models(self, channel):
        match self.launch.env.get("MODELS"):
            case "none":
                return driver.Catalogue((), None, None)
            case "hangs":
                await asyncio.Future()
            case "refused":
                raise AgentError("it is not signed in")
        models = driver.Model("m1", ("one",), ("low", "high"), "low"), driver.Model("m2")
        return driver.Catalogue((*models, driver.Model("m3", hidden=True)), "m1", "high")


def kind(agent):
    clis.get(agent)
    return Puppeteer


drivers.kind = kind
native.home = lambda task, env: None  # The puppet keeps no session log.
home, idle_secs, *patch = sys.argv[1:]
exec("\n".join(patch))
sys.exit(daemon.main(home, float(idle_secs)))
