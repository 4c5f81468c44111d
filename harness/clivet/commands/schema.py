"""`clivet schema`: the JSON Schema of a scenario file, for editors."""

import argparse
import json
from typing import Any

from clivet.commands._evidence import write_out
from clivet.scenario.language.schema import ScenarioFile

_TEMPLATE = {"type": "string", "pattern": r"\{[{%]"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Save it, and start a scenario with: # yaml-language-server: $schema=FILE"


def run(args: argparse.Namespace) -> int:
    write_out(json.dumps(json_schema(), indent=2) + "\n")
    return 0


def json_schema() -> dict[str, Any]:
    schema = ScenarioFile.model_json_schema()
    schema["required"].remove("id")
    for part in (schema, *schema["$defs"].values()):
        for key, field in part["properties"].items():
            field.pop("title", None)
            part["properties"][key] = _as_written(field)
    # Their entries can be given for each CLI, which the loader undoes before it validates.
    for key in ("mcp", "env"):
        schema["properties"][key] = {"anyOf": [schema["properties"][key], {"type": "object"}]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _as_written(field: dict[str, Any]) -> dict[str, Any]:
    """Any value may be a template, and an editor takes `1.5` or `true` for what it is not."""
    for key in ("items", "additionalProperties"):
        if isinstance(field.get(key), dict):
            field[key] = _as_written(field[key])
    if "anyOf" in field:
        return field | {"anyOf": [_as_written(choice) for choice in field["anyOf"]]}
    kind = field.get("type")
    if kind == "string" and "enum" not in field:
        return field | {"type": ["string", "number", "boolean"]}
    return field if kind == "null" else {"anyOf": [field, _TEMPLATE]}
