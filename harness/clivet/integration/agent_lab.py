"""A lab as a user's own test sees it."""

import json
import os
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clivet import clis
from clivet.builds import Build
from clivet.clis.base import McpServer
from clivet.errors import CliError, UsageError
from clivet.integration import environment, outside
from clivet.lab import Gate, Lab, first_start
from clivet.model import Request, Rule
from clivet.model.server import ModelServer
from clivet_reports.text import printable
from clivet_runtime.system import paths
lazy from clivet.lab import plugins
lazy from clivet_runtime.sessions import Event, Session, home

_SERVER_SECS = 60
_SHOWN_REQUESTS, _SHOWN_EVENTS, _SHOWN_CHARACTERS = 3, 8, 200


class AgentLab:
    """One build of one CLI, with a fresh home, workspace and scripted model."""

    def __init__(self, lab: Lab, passed: Collection[str] = ()) -> None:
        self._lab = lab
        self.build: Build = next(iter(lab.builds.values()))
        self.cli, self.version = self.build.cli, self.build.version
        self.root, self.home, self.work = lab.root, lab.home, lab.workspace
        self.model: ModelServer = lab.model
        outside.link_toolchains(lab.home)
        first_start.copy_into(lab)
        lab.trust_hooks()
        environment.place_launchers(lab)
        self.binary = lab.executable(self.cli)
        self.env = environment.for_program(lab, passed) | {
            "CLIVET_CLI": self.cli,
            "CLIVET_VERSION": self.version,
            "CLIVET_BINARY": str(self.binary),
        }

    def __repr__(self) -> str:
        return f"<AgentLab {self.build}>"

    def run(self, *argv: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        """`subprocess.run` in `work`, with `env`, captured text and a limit of 60 s."""
        return self._lab.run(*argv, **{"env": self.env} | options)

    def ask(self, prompt: str, **options: Any) -> str:
        """One turn in the CLI's print mode, with every tool allowed. Returns what it printed."""
        __tracebackhide__ = True
        ended = self.run(self.binary, *clis.integration(self.cli).one_turn(prompt), **options)
        if ended.returncode:
            said = (ended.stderr + ended.stdout).strip()[-2000:]
            raise CliError(f"{self.build} exited with {ended.returncode}: {said}")
        return ended.stdout.strip()

    def write(self, path: str, content: str | bytes | Mapping[str, Any]) -> Path:
        """A file in `work`, or in the home with `~/`. Settings merge, and hooks are trusted."""
        written = self._lab.write(path, content)
        if written.suffix in (".json", ".toml"):
            with self._unnoticed():
                self._lab.trust_hooks()
        return written

    def add_hook(self, event: str, command: str, matcher: str | None = None) -> None:
        """Have the CLI give this shell command to the event, such as `PreToolUse`."""
        group: dict[str, Any] = {"hooks": [{"type": "command", "command": command}]}
        group |= {"matcher": matcher} if matcher else {}
        if not (file := clis.integration(self.cli).hooks_file):
            raise UsageError(f"{self.cli} runs no commands as hooks; leave it out of this test")
        self.write(f"~/{file}", {"hooks": {event: [group]}})

    def add_mcp(
        self,
        name: str,
        server: str | Sequence[str | Path],
        *,
        env: Mapping[str, str] = {},
        headers: Mapping[str, str] = {},
    ) -> None:
        """An MCP server: the words of a command for stdio, or a URL for HTTP."""
        variables, settings = clis.integration(self.cli).waiting_for(name, _SERVER_SECS)
        self.env |= variables
        for path, document in settings.items():
            self._lab.write(f"~/{path}", document)
        if isinstance(server, str):
            if not server.startswith(("http://", "https://")):
                raise ValueError(f"give a URL or a list of words, not {server!r}")
            self._lab.add_http_mcp(name, server, headers)
            return
        program, *arguments = map(str, server)
        # As the program's own child, it gets the program's network: `npx` may have to fetch it.
        network = dict.fromkeys(environment.proxies(self._lab.env), "")
        network |= environment.proxies(self.env)
        self._lab.add_mcp(name, McpServer(program, arguments, {**network, **env}))

    def add_plugin(self, folder: str | Path) -> None:
        """Install the plugin in this folder, with the CLI's own commands."""
        with self._unnoticed():
            plugins.install(self._lab, self.cli, Path(folder).absolute())
            self._lab.trust_hooks()

    def gate(self, name: str) -> Gate:
        return self._lab.gate(name)

    @property
    def requests(self) -> list[Request]:
        """The conversation's own, without those for titles and the like."""
        return [request for request in self.model.requests if request.kind == "main"]

    @property
    def sessions(self) -> list[Session]:
        """Those that have run, oldest first."""
        return home(self.cli, self._lab.env).sessions()[::-1]

    @property
    def events(self) -> list[Event]:
        """What the CLI has logged, session by session."""
        return [event for session in self.sessions for event in session.read().events]

    @property
    def started(self) -> bool:
        """Whether the user's program has started the build under test."""
        marks = (environment.start_mark(self._lab, cli) for cli in self._lab.builds)
        return bool(self.model.requests) or any(mark.exists() for mark in marks)

    def faults(self) -> list[str]:
        """What makes a run unsound, whatever the user's own checks said."""
        faults = [*map(str, self.model.errors[:1]), self._lab.impostor()]
        return [fault for fault in faults if fault]

    def leftovers(self) -> list[str]:
        return self._lab.leftovers()

    def start(self, argv: Sequence[str | Path], **options: Any) -> subprocess.Popen[Any]:
        """`subprocess.Popen` in `work`, with `env`. The lab keeps sight of all that it starts."""
        defaults: dict[str, Any] = {"cwd": self.work, "env": self.env}
        words = [*paths.command(os.fspath(argv[0]), self.env), *argv[1:]]
        return subprocess.Popen(words, preexec_fn=self._lab.mark_child, **defaults | options)

    def scrub(self, text: str) -> str:
        return self._lab.scrub(text)

    def account(self) -> str:
        """The last requests and log events, to go under a failure."""
        requests, events = self.requests, self.events
        lines = [f"{self.build}: {len(requests)} model request{'s' * (len(requests) != 1)}"]
        for number, request in list(enumerate(requests, 1))[-_SHOWN_REQUESTS:]:
            news = [entry for entry in request.news if entry.role != "system"]
            last = f": {news[-1].role} {_quoted(news[-1].text)}" if news else ""
            lines.append(f"  request {number} to {request.model}{last}")
        lines.append("last log events:" if events else "no session was logged")
        for event in events[-_SHOWN_EVENTS:]:
            text = _quoted(event.text) if event.text and event.kind != "notice" else None
            lines.append(
                "  " + " ".join(filter(None, (event.kind, event.tool, event.status, text)))
            )
        if hosts := sorted(set(self.model.refused)):
            lines.append(f"the lab refused the CLI: {printable(', '.join(hosts))}")
        return "\n".join(lines)

    @contextmanager
    def _unnoticed(self) -> Iterator[None]:
        """A start for the lab's own ends is not one by the user's program."""
        mark = environment.start_mark(self._lab, self.cli)
        was_started = mark.exists()
        yield
        if not was_started:
            mark.unlink(missing_ok=True)


@contextmanager
def open_lab(
    builds: Iterable[Build],
    *,
    rules: Iterable[Rule] = (),
    keep: bool = False,
    workspace: Path | None = None,
    passed: Collection[str] = (),
) -> Iterator[AgentLab]:
    with Lab(builds, rules=rules, keep=keep, workspace=workspace) as lab:
        yield AgentLab(lab, passed)


def _quoted(text: str) -> str:
    text = " ".join(text[: _SHOWN_CHARACTERS * 8].split())
    cut = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
    return printable(json.dumps(cut, ensure_ascii=False))
