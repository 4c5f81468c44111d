"""Reads the file of model rules that `clivet exec --model` takes."""

from pathlib import Path

from clivet import model
from clivet.claims.document import Document
from clivet.claims.validation import Faults, respelt, unknown_key
from clivet.scenario.language import schema
from clivet.scenario.language.script import Source, groups_of, trigger_of
from clivet.scenario.run.lab_setup import ScriptedRule


def load(path: Path, cli: str) -> list[model.Rule]:
    """The rules for one CLI. Raises every mistake in the file at once."""
    document = Document(path, str(path), list_is="model")
    for key in document.data.keys() - {"model"}:
        document.fault((key,), unknown_key(key, ["model"]), key=True)
    data = respelt(document, schema.Rule, document.data.get("model"), ("model",))
    rules = []
    for source in Source((), {"model": data}).items("model"):
        try:
            trigger = trigger_of(source, {"cli": cli})
            rule = source.build(schema.Rule, dict.fromkeys(groups_of(trigger), "x") | {"cli": cli})
        except Faults as error:
            for fault in error.faults:
                document.fault(fault.place, fault.message, key=fault.at_key)
            continue
        for key in ("task", "hold"):
            if getattr(rule, key):
                document.fault((*source.place, key), f"{key} is for scenarios", key=True)
        if cli in trigger.clis:
            rules.append(ScriptedRule(source, {"cli": cli}, None).rule)
    if not document.sound:
        raise document.error()
    return rules
