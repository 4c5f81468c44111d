"""The protocol's messages. No I/O."""

from collections.abc import Iterable

from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.driver import Catalogue, Model
from clivet_runtime.clis.transport import Message

INTRODUCTION: Message = {"protocolVersion": 1, "clientCapabilities": {}}


def content(text: str, images: Iterable[Attachment]) -> list[Message]:
    blocks = ({"type": "image", "mimeType": i.media_type, "data": i.base64} for i in images)
    return [{"type": "text", "text": text}, *blocks]


def kind_of(message: Message) -> str:
    """The kind of a session update, such as `tool_call`, or else the method."""
    match message:
        case {"params": {"update": {"sessionUpdate": str(kind)}}}:
            return kind
    return str(message.get("method", "unparsed"))


def option(request: Message, allow: bool) -> str | None:
    """The one that covers this request alone. The first is often a lasting grant."""
    kind = "allow_once" if allow else "reject_once"
    return next((each["optionId"] for each in request["options"] if each["kind"] == kind), None)


def decision(request: Message, allow: bool) -> Message:
    if (chosen := option(request, allow)) is None:
        return {"outcome": {"outcome": "cancelled"}}
    return {"outcome": {"outcome": "selected", "optionId": chosen}}


def setting(session: Message, category: str) -> Message:
    """One of an opened session's options: `model`, `thought_level` or `mode`. Empty if none."""
    options = session.get("configOptions") or ()
    return next((each for each in options if each.get("category") == category), {})


def values(setting: Message) -> tuple[str, ...]:
    groups = (each.get("options", [each]) for each in setting.get("options", ()))
    return tuple(each["value"] for group in groups for each in group)


def catalogue(session: Message) -> Catalogue:
    """Only the model in use tells its efforts. Older agents list models apart from the options."""
    model, effort = setting(session, "model"), setting(session, "thought_level")
    older = session.get("models") or {}
    names = values(model) or [each["modelId"] for each in older.get("availableModels", ())]
    current = model.get("currentValue") or older.get("currentModelId")
    level = effort.get("currentValue")
    models = (Model(n, (), values(effort), level) if n == current else Model(n) for n in names)
    return Catalogue(tuple(models), current, level)
