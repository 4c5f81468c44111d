"""Claude Code's model list. No I/O."""

from clivet_runtime.clis.driver import Catalogue, Model
from clivet_runtime.clis.transport import Message


def catalogue(
    greeting: Message, settings: Message, configured: str | None = None, asked: str | None = None
) -> Catalogue:
    """One model for each full id, from the replies to `initialize` and `get_settings`.

    Claude Code lists whatever `--model` says, and names the entry after it if it has never heard
    of it. Such an entry counts only if the user's own set-up names that model too.
    """
    own = {configured, settings.get("effective", {}).get("model")}
    entries: dict[str, list[Message]] = {}
    for entry in greeting.get("models", ()):
        invented = entry.get("description") == "Custom model" and entry["value"] not in own
        if not (invented or entry.get("disabled")):
            entries.setdefault(entry.get("resolvedModel") or entry["value"], []).append(entry)
    applied = settings.get("applied", {})
    if asked and (same := entries.get(str(applied.get("model")).removesuffix("[1m]"))):
        # An alias such as `best` is not listed. Under an allow-list, it may have been replaced.
        unlisted = all(entry["value"] != asked for each in entries.values() for entry in each)
        restricted = "availableModels" in settings.get("effective", {})
        if unlisted and asked.removesuffix("[1m]").isalpha() and not restricted:
            same.append({"value": asked})
    models = tuple(
        Model(
            id=name,
            aliases=tuple(entry["value"] for entry in same if entry["value"] != name),
            efforts=tuple(same[0].get("supportedEffortLevels", ())),
        )
        for name, same in entries.items()
    )
    return Catalogue(models, applied.get("model"), applied.get("effort"))
