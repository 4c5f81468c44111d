"""Grok's model list. No I/O."""

from clivet_runtime.clis.driver import Catalogue, Model
from clivet_runtime.clis.transport import Message


def current(state: Message) -> Message:
    """The entry of the model in use."""
    name = state.get("currentModelId")
    entries = state.get("availableModels", ())
    return next((entry for entry in entries if entry["modelId"] == name), {"modelId": name})


def catalogue(state: Message) -> Catalogue:
    """From the model state, which both `_x.ai/models/list` and a session's opening give."""
    models = []
    for entry in state.get("availableModels", ()):
        meta = entry.get("_meta", {})
        efforts = tuple(effort["value"] for effort in meta.get("reasoningEfforts") or ())
        models.append(Model(entry["modelId"], (), efforts, meta.get("reasoningEffort")))
    effort = current(state).get("_meta", {}).get("reasoningEffort")
    return Catalogue(tuple(models), state.get("currentModelId"), effort)
