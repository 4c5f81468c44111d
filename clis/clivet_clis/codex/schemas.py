"""Codex asks for strict output, and the API rejects a schema outside that subset."""

from collections.abc import Mapping
from typing import Any

_KEYWORDS = {
    *("type", "description", "title", "enum", "const", "anyOf", "$ref", "$defs", "$schema"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems"),
    *("pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}


def is_strict(schema: Mapping[str, Any]) -> bool:
    return schema.get("type") == "object" and "anyOf" not in schema and _fits(schema)


def _fits(schema: Any) -> bool:
    if not (isinstance(schema, Mapping) and schema.keys() <= _KEYWORDS):
        return False
    if "$ref" in schema:
        return len(schema) == 1
    if schema.keys().isdisjoint(("type", "anyOf")):
        return False
    kinds, properties = schema.get("type", ()), schema.get("properties", {})
    if "object" in kinds and not (
        schema.get("additionalProperties") is False
        and "properties" in schema
        and set(schema.get("required", ())) == set(properties)
    ):
        return False
    inner = [*properties.values(), *schema.get("anyOf", ()), *schema.get("$defs", {}).values()]
    return all(map(_fits, [*inner, schema.get("items")] if "array" in kinds else inner))
