"""The command's shortcuts must give what the libraries that they stand in for would."""

import importlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet_runtime.commands import parser, shortcut, words
from clivet_runtime.commands.declared import Declared

PLAIN = st.sampled_from(["Codex", "two words", "", "-", "10M"]).map(lambda word: [word])
OPTIONS = ("--tier", "--name", "-f", "--timeout", "--effort", "--sandbox", "--all", "--codex-hooks")
ODD = st.sampled_from([*OPTIONS, "--", "-v", "- item", "--tier=read"]).map(lambda word: [word])
PAIR = st.tuples(st.sampled_from(OPTIONS), st.sampled_from(["READ", "5", ""])).map(list)


@pytest.mark.parametrize("name", shortcut.COMMANDS)
@settings(max_examples=150)
@given(parts=st.lists(PLAIN | PAIR | ODD, max_size=4))
def test_arguments_are_read_as_argparse_reads_them(name, parts):
    command = importlib.import_module(f"clivet_runtime.commands.{name}")
    argv = [word for part in parts for word in part]
    if name in words.COMMANDS:
        argv, _ = words.separate(Declared(command), argv)
    if (values := shortcut.parse(Declared(command), argv)) is not None:
        assert values == parser.parse(name, command, argv, "")


def test_the_calls_of_a_turn_import_no_slow_module(rig):
    rig.start()
    spawn = ["spawn", "codex", "--tier", "read", "hi"]
    for argv in (spawn, ["mcp"], ["wait"], ["inbox", "--json"], ["run", *spawn[1:]]):
        done = rig.run(*argv, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert done.returncode == 0
        # What `site` imports before our first line depends on the installation.
        ours = done.stderr.partition(" clivet_runtime\n")[2]
        imported = {line.rpartition("|")[2].strip() for line in ours.splitlines()}
        assert "clivet_runtime.client" in imported
        assert not imported & {"argparse", "asyncio", "typing"}
