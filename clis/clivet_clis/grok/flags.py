"""The flags of `grok agent` that a task may be given."""

from clivet_runtime.agents.flags import ANY, Flag, Flags

FLAGS = Flags(
    harmless={"--debug": Flag(), "--debug-file": Flag(ANY, "work")},
    reserved={
        **dict.fromkeys(("--model", "-m"), "--model"),
        **dict.fromkeys(("--reasoning-effort", "--effort"), "--effort"),
        "--always-approve": "--tier",
        "--json-schema": "--schema",
        "--rules": "--instructions",
        **dict.fromkeys(("--", "--leader", "--no-leader", "--reauth"), ""),
    },
)
