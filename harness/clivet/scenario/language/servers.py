"""A scenario's MCP servers."""

# pydantic copies a mutable default for each instance.
# ruff: noqa: RUF012

import json
import shlex
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from clivet.claims.fields import Data, Many, Name, Part, Text, exactly_one

_PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIA"
    "X8jx0gAAAABJRU5ErkJggg=="
)


def split_words(command: Any) -> Any:
    return shlex.split(command) if isinstance(command, str) else command


class Elicit(Part):
    """What a tool asks the user before it answers."""

    message: Text
    fields: dict[str, Data] = {}


class StubTool(Part):
    description: str | None = None
    input_schema: dict[str, Data] | None = None
    output_schema: dict[str, Data] | None = None
    read_only: bool | None = None
    destructive: bool | None = None
    elicit: Elicit | None = None
    text: str | None = None
    image: bool = False
    structured: dict[str, Data] | None = None
    error: Text | None = None

    def for_stub(self, name: str) -> dict[str, Any]:
        """In the protocol's own terms."""
        hints = {"readOnlyHint": self.read_only, "destructiveHint": self.destructive}
        form = self.elicit and {"type": "object", "properties": self.elicit.fields}
        tool = {
            "name": name,
            "description": self.description,
            "inputSchema": self.input_schema,
            "outputSchema": self.output_schema,
            "annotations": _given(hints),
            "elicit": self.elicit and {"message": self.elicit.message, "requestedSchema": form},
            "result": self._result(),
        }
        return _given(tool)

    def _result(self) -> dict[str, Any] | None:
        texts = [text for text in (self.text, self.error) if text is not None]
        if self.structured is not None and not texts:  # The protocol asks for this copy.
            texts = [json.dumps(self.structured, ensure_ascii=False)]
        content = [{"type": "text", "text": text} for text in texts]
        content += [{"type": "image", "mimeType": "image/png", "data": _PIXEL}] * self.image
        result = {"content": content, "structuredContent": self.structured}
        return _given(result | {"isError": self.error is not None}) if content else None


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _by_name(tools: Any) -> Any:
    if isinstance(tools, str):
        return {tools: {}}
    if isinstance(tools, list) and all(isinstance(name, str) for name in tools):
        return {name: {} for name in tools}
    if isinstance(tools, dict):
        return {name: {} if hints is None else hints for name, hints in tools.items()}
    return tools


class McpServer(Part):
    """A command that serves MCP, or the tools of a built-in stub."""

    command: Annotated[Many[Text] | None, Field(min_length=1), BeforeValidator(split_words)] = None
    env: dict[str, str] = {}
    tools: Annotated[dict[Name, StubTool] | None, BeforeValidator(_by_name)] = None
    http: Text | None = None
    """The path at which it serves HTTP. Without it, it serves on its standard streams."""
    headers: dict[str, str] = {}

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        exactly_one(self, ("command", "tools"), "an MCP server")
        if self.http and not self.http.startswith("/"):
            raise ValueError("http takes the server's path, such as /mcp; the lab picks the port")
        if self.headers and not self.http:
            raise ValueError("headers goes with http")
        return self
