"""The envelope of the Agent Client Protocol, as Grok speaks it."""

from clivet_runtime.agents.transport import Message

INTRODUCTION: Message = {"protocolVersion": 1, "clientCapabilities": {}}


def prompt(session: str, text: str, meta: Message) -> Message:
    return {"sessionId": session, "prompt": [{"type": "text", "text": text}], "_meta": meta}


def kind_of(message: Message) -> str:
    """The kind of a session update, such as `turn_completed`, or else the method."""
    match message:
        case {"params": {"update": {"sessionUpdate": str(kind)}}}:
            return kind
    return str(message.get("method", "unparsed"))
