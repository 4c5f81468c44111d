"""The envelope of Codex's app-server protocol."""

from collections.abc import Iterable

from clivet_runtime import __version__
from clivet_runtime.clis.attachments import Attachment
from clivet_runtime.clis.transport import Message


def introduction(name: str) -> Message:
    """The parameters of `initialize`. Permission profiles and clean-up are experimental API."""
    client = {"name": name, "version": __version__}
    return {"clientInfo": client, "capabilities": {"experimentalApi": True}}


def user_input(thread: str, message: str, text: str, images: Iterable[Attachment] = ()) -> Message:
    """The parameters that `turn/start`, `turn/steer` and `thread/queue/add` share."""
    parts = [{"type": "image", "url": f"data:{i.media_type};base64,{i.base64}"} for i in images]
    parts.append({"type": "text", "text": text})
    return {"threadId": thread, "input": parts, "clientUserMessageId": message}


def kind_of(message: Message) -> str:
    """The method, and for an item its type too, as in `item/started/commandExecution`."""
    match message:
        case {"method": method, "params": {"item": {"type": item}}}:
            return f"{method}/{item}"
    return str(message.get("method", "unparsed"))
