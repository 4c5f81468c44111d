"""The pytest entry point.

Every pytest run in the environment loads this module, so it only looks out for scenarios, probes
and tests that ask for `agent_lab`. The rest of the plugin is imported when it sees one. No import
here is lazy, as pytest reads every name of a plugin.
"""

import gc
import sys
from collections.abc import Generator, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

from clivet import sniff
from clivet.options import OPTIONS


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("clivet", "clivet (--cli is short for --clivet-cli, and so on)")
    for name, settings in OPTIONS.items():
        group.addoption(f"--clivet-{name}", **settings)
    group.addoption("--clivet-only", action="store_true", help="run nothing but claims")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None]:
    """Accept `--live` for `--clivet-live`, unless the project has an option of that name.

    `--clivet-path=PATH` becomes a path on this machine, which may be a remote worker.
    """
    yield
    for index, word in enumerate(args):
        name = word.partition("=")[0]
        if name == "--clivet-path":
            args[index] = import_module("clivet.locations").locate(word.partition("=")[2])
        elif name.startswith("--") and name[2:] in OPTIONS and not _is_taken(parser, name):
            args[index] = f"--clivet-{word[2:]}"


def _is_taken(parser: pytest.Parser, name: str) -> bool:
    try:
        return name not in parser.parse_known_and_unknown_args([name])[1]
    except pytest.UsageError:  # It is known, and wants a value.
        return True


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim(id, sentence, ...): this function is a clivet probe")
    config.addinivalue_line("markers", "agent_lab(cli, ...): this test is only for these CLIs")
    config.pluginmanager.register(_Lookout(config), "clivet-lookout")


@pytest.fixture
def clivet_build(request: pytest.FixtureRequest) -> Any:
    """Its parameters run a test that uses `agent_lab` once for each build."""
    return getattr(request, "param", None)


@pytest.fixture
def agent_lab(request: pytest.FixtureRequest, clivet_build: Any) -> Iterator[Any]:
    """A real CLI with a fresh home, workspace and scripted model, once for each --cli."""
    yield from _load(request.config, "own_tests").open(request, clivet_build)


def _load(config: pytest.Config, part: str) -> Any:
    name = f"clivet.plugin.{part}"
    if not config.pluginmanager.has_plugin(name):
        config.pluginmanager.register(import_module(name).create(config), name)
    return config.pluginmanager.get_plugin(name)


class _Lookout:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._is_worker = hasattr(config, "workerinput")

    def pytest_sessionstart(self) -> None:
        option = self._config.option
        if not self._is_worker and (
            option.clivet_only or option.clivet_cli or option.clivet_missing
        ):
            _load(self._config, "results")
        if self._is_worker and option.clivet_only:  # A signal to the whole group reaches it too.
            interrupts = import_module("clivet.interrupts").as_interrupt()
            self._config.add_cleanup(interrupts.close)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        """Imports and collection make many objects and little garbage."""
        if not self._config.option.clivet_only:
            return (yield)
        gc.disable()
        try:
            return (yield)
        finally:
            gc.freeze()
            gc.enable()

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """A project's own tests may need what is not installed here, so they are not imported."""
        if self._config.option.clivet_only and collection_path.suffix == ".py":
            return not sniff.count_claims(collection_path) or None
        return None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> Any:
        if file_path.suffix.lower() not in sniff.SUFFIXES:
            return None
        named = self._config.option.clivet_only and parent.session.isinitpath(file_path)
        if not (named or sniff.is_scenario(file_path)):
            return None
        if sys.platform == "linux" and not self._config.option.collectonly:
            import_module("clivet.lab.daemon").fork_server()  # It gets ready while the rest loads.
        return self._collection().scenario_file(file_path, parent)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Module, name: str, obj: object) -> None:
        marks = vars(obj).get("pytestmark", ()) if type(obj) is type(_load) else ()
        if any(mark.name == "claim" for mark in marks):
            self._collection().expect_probe(collector, name, obj)

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if "clivet_build" in metafunc.fixturenames:
            _load(self._config, "own_tests").parametrize(metafunc)

    # Under pytest-xdist this process collects nothing, and learns of claims from the reports.
    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if not self._is_worker and hasattr(report, "clivet"):
            _load(self._config, "results").take(report)
        elif not self._is_worker and hasattr(report, "clivet_kept"):
            _load(self._config, "own_tests").note_kept(report.clivet_kept)

    pytest_collectreport = pytest_runtest_logreport

    def _collection(self) -> Any:
        _load(self._config, "execution")
        if self._config.option.clivet_live:
            _load(self._config, "forecast")
        return _load(self._config, "collection")
