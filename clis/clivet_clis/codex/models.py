"""Codex's model list. No I/O."""

from collections.abc import Sequence

from clivet_runtime.clis.driver import Catalogue, Model
from clivet_runtime.clis.transport import Message


def catalogue(entries: Sequence[Message], config: Message) -> Catalogue:
    """From the pages of `model/list` and the user's configuration, which sets the defaults."""
    models = [
        Model(
            id=entry["model"],
            aliases=(entry["id"],) if entry["id"] != entry["model"] else (),
            efforts=tuple(e["reasoningEffort"] for e in entry["supportedReasoningEfforts"]),
            default_effort=entry.get("defaultReasoningEffort"),
            hidden=bool(entry.get("hidden")),
        )
        for entry in entries
    ]
    listed = next((entry["model"] for entry in entries if entry.get("isDefault")), None)
    name, effort = config.get("model") or listed, config.get("model_reasoning_effort")
    default = next((model for model in models if model.id == name), None)
    if name and not default:  # Another provider's model, whose efforts Codex does not know.
        default = Model(name, efforts=tuple(dict.fromkeys(e for m in models for e in m.efforts)))
        models.append(default)
    return Catalogue(tuple(models), name, effort or (default.default_effort if default else None))
