"""The scenario language: one YAML file, one claim."""
