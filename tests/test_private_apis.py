"""The few private names that have no public equal. A library may change them without notice."""

import ast
import inspect
import socket
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = {
    "harness/clivet/plugin/runner.py": {"_pytest"},
    "runtime/clivet_runtime/system/posix/channel.py": {"_socket"},
    "runtime/clivet_runtime/system/windows/channel.py": {"_winapi"},
}


def private_imports(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    names = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.partition(".")[0] for name in names if name.startswith("_")}


def test_no_other_module_imports_a_private_one():
    files = [
        p for top in ("clis", "harness", "reports", "runtime") for p in ROOT.glob(f"{top}/**/*.py")
    ]
    found = {path.relative_to(ROOT).as_posix(): private_imports(path) for path in files}
    assert {name: each for name, each in found.items() if each} == MODULES


def test_pytest_still_runs_an_item_without_a_report(request):
    from _pytest.runner import runtestprotocol

    mend = "pytest has changed; mend clivet/plugin/runner.py"
    assert list(inspect.signature(runtestprotocol).parameters) == ["item", "log", "nextitem"], mend
    teardown = request.session._setupstate.teardown_exact
    assert list(inspect.signature(teardown).parameters) == ["nextitem"], mend


@pytest.mark.skipif(sys.platform == "win32", reason="the client has a pipe there")
def test_the_clients_socket_is_still_the_base_of_the_public_one():
    from clivet_runtime.system.posix import channel

    assert socket.socket.__base__ is channel._socket.socket, "mend system/posix/channel.py"
