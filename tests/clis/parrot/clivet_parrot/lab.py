from clivet.clis.base import LabParts, Package, Setup
from clivet.errors import NotRun
from clivet.model.dialect import Dialect
from clivet.model.messages import Messages
from clivet.model.request import Origin


class ParrotPackage(Package):
    name = "parrot"
    pin = "1.0.0"

    def prepare(self, unpacked, suffix):
        return unpacked / f"parrot{suffix}"


class ParrotSetup(Setup):
    def environment(self, site):
        return {"PARROT_URL": site.model_url}

    def settings(self, site):
        return {}

    def mcp_settings(self, name, server):
        raise NotRun("parrot has no MCP")


class ParrotDialect(Dialect):
    wire = Messages()
    models = ("polly", "molly")
    shell_tool = search_tool = ""
    key_variable = "PARROT_KEY"
    vendor_url = "https://parrot.invalid"

    def classify(self, headers, body):
        return Origin("main", headers["session"])

    def since_abort(self, entries):
        return entries

    def tool(self, action, request):
        raise NotRun("parrot has no tools")

    def verdict(self, allow, reason, request):
        raise NotRun("parrot has no reviewer")


LAB = LabParts(ParrotPackage(), ParrotSetup, ParrotDialect)
