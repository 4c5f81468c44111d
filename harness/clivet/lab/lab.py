"""A fresh home, workspace, model and daemon, which are all gone again afterwards."""

import contextlib
import functools
import json
import os
import re
import secrets
import shlex
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from clivet import clis
from clivet.builds import Build, in_use
from clivet.clis import features
from clivet.clis.base import McpServer, Settings, Site
from clivet.environment import lab_environment
from clivet.errors import UsageError
from clivet.lab import folders, settings
from clivet.lab.census import Census, descendants
from clivet.lab.daemon import LabDaemon
from clivet.lab.gates import Gate
from clivet.lab.http_servers import HttpServers
from clivet.lab.models import Models, two_of
from clivet.model import Rule
from clivet.model.live import Live
from clivet.model.server import ModelServer
from clivet.privacy import impersonal
from clivet_runtime.client import Client
from clivet_runtime.system import paths
from clivet_runtime.system.removal import remove
lazy from clivet.lab.confinement import Confinement
lazy from clivet.lab.kept import save_requests

_EXIT_GRACE_SECS = 3


class Lab:
    """A context manager. With `live`, the model is the vendor's and `rules` are ignored."""

    def __init__(
        self,
        builds: Iterable[Build],
        *,
        rules: Iterable[Rule] = (),
        keep: bool = False,
        live: Live | None = None,
        unconfined: bool = False,
        workspace: Path | None = None,
    ) -> None:
        self.builds = {build.cli: build for build in builds}
        self.keep = keep
        self.live = live
        self.gates: dict[str, Gate] = {}
        self._rules, self._unconfined, self._workspace = rules, unconfined, workspace
        self._key = f"lab-{secrets.token_hex(16)}"
        self._settings: set[Path] = set()
        self._confine: Callable[[Sequence[str]], list[str]] | None = None
        self._started: set[str] = set()
        self._daemon_pids: list[int] = []
        self._gates_lock = threading.Lock()
        self._servers = HttpServers()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            self.root = folders.make_root()
            stack.callback(self._clear)
            for build in self.builds.values():
                stack.enter_context(in_use(build))
            self.home, self.workspace = self.root / "home", self._workspace or self.root / "work"
            self.model = ModelServer(
                self._rules,
                dialects=clis.dialects(),
                key=self._key,
                home=self.home,
                workspace=self.workspace,
                hold=lambda name: self.gate(name).hold(),
                live=self.live,
            )
            if self.keep:
                stack.callback(save_requests, self.model.requests, self.root / "requests.jsonl")
            stack.callback(self.model.close)
            self.env = lab_environment(self.root, self.model.origin)
            self._census, self._daemon = Census(self.home), LabDaemon(self.env)
            stack.callback(self._census.sweep, ())
            stack.callback(self._daemon.close)
            stack.callback(self._servers.stop)
            folders.place_programs(self.root, self.builds, self.env)
            for cli in self.builds:
                self._set_up(cli)
            if any(features.of(cli).impatient for cli in self.builds):
                self.model.wait_until_serving()
            if self.live:
                self._go_live(self.live)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def executable(self, cli: str) -> Path:
        """What to run for a CLI. In a live lab it is confined."""
        self.note_start(cli)
        return self._program(cli)

    def note_start(self, cli: str) -> None:
        self._started.add(cli)

    def watch_starts(self) -> None:
        """From now on, notice when any program starts a CLI from the lab's PATH."""
        for cli, build in self.builds.items():
            if (placed := self.root / "bin" / cli).is_symlink():
                note, program = (
                    shlex.quote(str(self._note(cli))),
                    shlex.quote(str(build.executable)),
                )
                folders.write_script(placed, f'true 2>/dev/null >{note}; exec {program} "$@"')

    def started(self, cli: str) -> bool:
        """Whether the CLI is known to have run here."""
        asked = any(request.cli == cli for request in self.model.requests)
        return asked or cli in self._started or self._note(cli).exists()

    def impostor(self) -> str | None:
        """What asked the model in the place of one of the lab's builds, if anything did."""
        for request in self.model.requests:
            header, build = features.of(request.cli).version_header, self.builds.get(request.cli)
            if header and build:
                said = request.headers.get(header, "")
                if not re.search(rf"(?<![\w.]){re.escape(build.version)}(?![\w.])", said):
                    return (
                        f'the model was asked by "{said}", not by {build.cli} {build.version};'
                        f" have your program start the {build.cli} that is on PATH"
                    )
        return None

    def restore(self, name: str) -> None:
        """Give a feature that the lab switches off back to each CLI's default. Do this first."""
        if name not in features.switch_names():
            raise UsageError(f'the lab switches off nothing named "{name}"')
        for switch in filter(None, (features.of(cli).switches.get(name) for cli in self.builds)):
            for variable in switch.env:
                self.env.pop(variable, None)
            for file, document in switch.settings.items():
                settings.remove_from(self.home / file, document)

    def switched_off(self, cli: str) -> list[str]:
        """The names of the lab's switches that nothing has undone."""
        return [
            name
            for name, switch in features.of(cli).switches.items()
            if switch.env.items() <= self.env.items()
            and all(settings.holds(self.home / path, it) for path, it in switch.settings.items())
        ]

    @property
    def mark_child(self) -> Callable[[], None] | None:
        """A `preexec_fn` that keeps all that a process starts in the lab's sight."""
        return self._census.mark_child

    def adopt(self, pid: int) -> None:
        """The same, for a process that has just been started."""
        self._census.mark(pid)

    def confined(self, argv: Sequence[str]) -> list[str]:
        """How to run any other command, since a live model may have changed what it reads."""
        return self._confine(argv) if self._confine else list(argv)

    def models(self, cli: str) -> Sequence[str]:
        """Two model ids. Sessions start on the first."""
        named = self.live and self.live.gateway.model
        return Models(lambda: (named,) if named else _offered(self.builds[cli]))

    def path(self, name: str) -> Path:
        """A path in the workspace, or in the home if it starts with `~/`."""
        return self.home / name[2:] if name.startswith("~/") else self.workspace / name

    def write(self, name: str, content: str | bytes | Mapping[str, Any]) -> Path:
        """Write a file. A mapping becomes JSON or TOML, and settings merge with the lab's own."""
        path = self.path(name)
        if not path.resolve().is_relative_to(self.root):
            raise UsageError(f"{name} lies outside the lab")
        data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
        if isinstance(data, Mapping):
            settings.merge_into(path, data)
        elif path in self._settings:
            settings.merge_into(path, settings.parse(path, data))
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            if data.startswith(b"#!"):
                path.chmod(0o755)
        return path

    def trust_hooks(self) -> None:
        """Trust the hooks and workspace settings written so far. With none, it costs nothing."""
        for cli in self.builds:
            setup, site = clis.setup(cli), self._site(cli)
            self._apply(setup.trust_workspace(site))
            self._apply(setup.trust_hooks(self._program(cli), site, self.env))

    def add_mcp(self, name: str, server: McpServer, cli: str | None = None) -> None:
        """Install an MCP server in the home, for one CLI or for all."""
        for each in [cli] if cli else self.builds:
            self._apply(clis.setup(each).mcp_settings(name, server))

    def serve(self, name: str, server: McpServer) -> str:
        """Run an HTTP server until the lab ends. Returns its origin."""
        program, *words = self.confined([server.command, *server.args])
        log, options = (
            self.home / f"mcp-{name}.out",
            {"cwd": self.workspace, "preexec_fn": self.mark_child},
        )
        port = self._servers.start(
            name, McpServer(program, words, server.env), self.env, log, **options
        )
        return f"http://127.0.0.1:{port}"

    def add_http_mcp(self, name: str, url: str, headers: Mapping[str, str]) -> None:
        for cli in self.builds:
            self._apply(clis.integration(cli).http_server(name, url, headers))

    def mcp_stub(self, name: str, tools: Sequence[Mapping[str, Any]]) -> McpServer:
        """A server with these tools (`name`, `annotations`). Calls go to `~/mcp-NAME.log`."""
        script, trace = Path(__file__).with_name("mcp_stub.py"), self.home / f"mcp-{name}.log"
        return McpServer(sys.executable, ["-IS", str(script), json.dumps(tools), str(trace)])

    def gate(self, name: str, *, fresh: bool = False) -> Gate:
        """With `fresh`, a gate that has been used is replaced, since it would hold nothing up."""
        with self._gates_lock:
            if fresh and (used := self.gates.get(name)) and used.reached and not used.waiting:
                self.gates[used.command] = self.gates.pop(name)
            if name not in self.gates:
                file = f"{len(self.gates)}-{re.sub(r'[^A-Za-z0-9]', '-', name)[:40]}"
                self.gates[name] = Gate(name, self.root / "gates" / file)
            return self.gates[name]

    def run(self, *argv: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        """`subprocess.run` in the workspace, with the lab's environment and captured text."""
        defaults: dict[str, Any] = {
            "cwd": self.workspace,
            "env": self.env,
            "timeout": 60,
            "input": "",
            "preexec_fn": self.mark_child,
        }
        self._started.update(re.findall(r"[\w-]+", " ".join(map(str, argv))))
        program = paths.command(os.fspath(argv[0]), self.env)  # Windows would search our own PATH.
        return subprocess.run(
            [*program, *argv[1:]],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            **defaults | options,
        )

    def client(self, caller: str | None = None) -> Client:
        """A client of the lab's daemon, which it never starts by itself."""
        return Client(env=self.env, cwd=self.workspace, caller=caller, start=False)

    def start_daemon(self) -> Client:
        """Start the daemon, again if it has stopped. Set `env` and its configuration first."""
        self._daemon.start(self._confine)
        if self._confine:  # It reports an id of its own namespace, and has bubblewrap above it.
            self._daemon_pids += descendants(self._daemon.guardians[-1])
        return self.client()

    def leftovers(self) -> list[str]:
        """The command lines of all that the lab started and that still runs, but for its daemon."""
        self._servers.stop()
        daemon = None if self._confine else self.client().daemon_status()
        spared = [daemon["pid"]] if daemon else self._daemon_pids
        return self._census.survivors(self._daemon.guardians, spared, _EXIT_GRACE_SECS)

    def scrub(self, text: str) -> str:
        """Remove keys, and paths that tell of this machine or its user."""
        if self.live:
            text = self.live.scrub(text)
        names = {
            self._key: "[key]",
            self.model.origin: "[model]",
            str(self.root): "[lab]",
            self.root.as_posix(): "[lab]",
            json.dumps(str(self.root))[1:-1]: "[lab]",
            re.sub(r"[^A-Za-z0-9]", "-", str(self.root)): "[lab]",
            str(self.root).replace("/", "%2F"): "[lab]",
        }
        for secret, name in names.items():
            text = text.replace(secret, name)
        return impersonal(text)

    def _clear(self) -> None:
        for gate in self.gates.values():
            gate.close()
        if not self.keep:
            remove(self.root)

    def _program(self, cli: str) -> Path:
        placed = self.root / "bin" / cli
        return placed if placed.exists() else self.builds[cli].executable

    def _note(self, cli: str) -> Path:
        return self.root / "tmp" / f"{cli}.started"

    def _set_up(self, cli: str) -> None:
        setup, site = clis.setup(cli), self._site(cli)
        self.env |= setup.environment(site)
        documents = setup.settings(site)
        for switch in features.of(cli).switches.values():
            self.env |= switch.env
            documents = settings.merged(documents, switch.settings)
        self._apply(documents)

    def _site(self, cli: str) -> Site:
        return Site(self.home, self.workspace, self.model.url(cli), self._key)

    def _apply(self, documents: Settings) -> None:
        for name, document in documents.items():
            self._settings.add(self.home / name)
            settings.merge_into(self.home / name, document)

    def _go_live(self, live: Live) -> None:
        for cli in self.builds:
            live.require(cli)
            if live.gateway.model:
                chosen = features.of(cli).only_model(live.gateway.model)
                self.env |= chosen.env
                self._apply(chosen.settings)
        self.restore("retries")  # A real model's faults pass.
        if not self._unconfined:
            self._confine = Confinement(self.root, self.builds, self.env).command


@functools.cache
def _offered(build: Build) -> tuple[str, str]:
    if build.version == clis.package(build.cli).pin:
        return clis.dialect(build.cli).models
    with Lab([build]) as lab:
        return two_of(build, lab.start_daemon().models(build.cli))
