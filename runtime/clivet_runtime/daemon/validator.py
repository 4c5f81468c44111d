"""A program that checks a value against a JSON Schema, and prints what is wrong with it.

Its input is `[SCHEMA, VALUE]`, or `[SCHEMA]` to check only that. A recursive schema can overflow
the library's stack or take for ever, which must not befall the daemon.
"""

import json
import sys

import jsonschema_rs


def problem(error: ValueError) -> str:
    if not isinstance(error, jsonschema_rs.ValidationError):
        return str(error)
    # The message starts with the value, which can be long, and ends with the rule.
    message = error.message
    message = message if len(message) < 400 else f"{message[:100]} … {message[-290:]}"
    place = "".join(f"/{step}" for step in error.instance_path)
    return f"{message} (at {place})" if place else message


if __name__ == "__main__":
    schema, *values = json.load(sys.stdin)
    try:
        # Offline, so that a `$ref` reaches neither the network nor a file.
        validator = jsonschema_rs.validator_for(schema, offline=True, validate_formats=True)
        for value in values:
            validator.validate(value)
    except ValueError as error:
        print(json.dumps(problem(error)))
