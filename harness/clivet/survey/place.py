"""The folders in which one situation is played, filled from its data and from nothing else."""

import contextlib
import json
import re
import secrets
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit

from clivet.builds import Build
from clivet.environment import lab_environment
from clivet.lab import folders
from clivet.survey import mcp_server
from clivet.survey.plan import Answer, Habits, Json, Situation

KEY = "survey-key-0123456789abcdefghij"

_NAME = re.compile(r"\{\{(\w+)\}\}")
_EXPORT = re.compile(r"^(?:export|declare -x) (\w+)=['\"]?(.*?)['\"]?$", re.MULTILINE)
# Not below the real home, where a CLI would find the user's own files on its way up. Not in /tmp
# either, which the CLIs' sandboxes leave writable.
_PARENT = Path("/var/tmp")
_FILLER = "Words that take up some room. "
_HOOK = """\
trace=${0%/*}/../trace
input=$(cat)
printf '%s' "$input" > "$trace/hook-$$-$1"
export -p > "$trace/env-hook-$$-$1"
echo "hook-$$-$1" >> "$trace/hooks"
case $1:$input in
"""


class Place:
    def __init__(self, situation: Situation, habits: Habits) -> None:
        parent = _PARENT if _PARENT.is_dir() else Path(tempfile.gettempdir())
        self.root = parent.resolve() / f"clivet{secrets.token_hex(5)}"
        self.home, self.work, self.trace = (self.root / name for name in ("home", "work", "trace"))
        self.situation, self.habits = situation, habits
        self.env: dict[str, str] = {}
        self.names: Json = {
            **{name: getattr(self, name).as_posix() for name in ("root", "home", "work", "trace")},
            "key": KEY,
            "paragraph": _FILLER * 20,
            "page": _FILLER * 150,
            "pages": f"{_FILLER * 3}\n" * 1500,
            "flags": situation.flags,
        }
        self.root.mkdir(mode=0o700)

    def furnish(self, build: Build, url: str) -> None:
        self.names["url"] = url
        self.names |= self.filled(self.situation.values)
        for folder in (
            "bin",
            "home",
            "trace",
            "tmp",
            "outside",
            "work/.git/objects",
            "work/.git/refs",
        ):
            (self.root / folder).mkdir(parents=True)
        (self.work / ".git/HEAD").write_bytes(b"ref: refs/heads/main\n")
        self.env = lab_environment(self.root, url) | self.filled(self.situation.env)
        folders.place_programs(self.root, {build.cli: build}, self.env)
        self.write("~/hook.sh", _hook_script(self.situation.answers, self))
        self.write("../servers.json", self.filled(self.situation.servers))
        for name, content in self.situation.files.items():
            self.write(name, self.filled(content))
        for name, target in self.situation.links.items():
            self.path(name).parent.mkdir(parents=True, exist_ok=True)
            self.path(name).symlink_to(self.path(target).resolve())

    def path(self, name: str) -> Path:
        return self.home / name[2:] if name.startswith("~/") else self.work / name

    def write(self, name: str, content: Json | str) -> None:
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            text = content
        else:
            text = tomlkit.dumps(content) if path.suffix == ".toml" else json.dumps(content)
        path.write_bytes(text.encode())
        if text.startswith("#!"):
            path.chmod(0o755)

    def leave_trace(self, name: str) -> None:
        with contextlib.suppress(FileNotFoundError):  # The situation is over.
            (self.trace / name).touch()

    def has_trace(self, pattern: str) -> bool:
        return any(self.trace.glob(pattern))

    def exported(self, trace: str) -> dict[str, str]:
        return dict(_EXPORT.findall((self.trace / trace).read_text("utf-8", "replace")))

    def filled(self, data: Any, more: Mapping[str, Any] | None = None) -> Any:
        """With each `{{name}}` replaced, and `$hook`, `$hooks` and `$server` spelled out."""
        names = self.names | dict(more) if more else self.names
        match data:
            case str() if (whole := _NAME.fullmatch(data)) and whole[1] in names:
                value = names[whole[1]]
                return self.filled(value) if isinstance(value, list) else value
            case str():
                return _NAME.sub(lambda name: _as_text(names.get(name[1], name[0])), data)
            case list():
                return [each for item in data for each in self._spliced(item, more)]
            case dict():
                return {
                    self.filled(key, more): self.filled(value, more)
                    for written in data.items()
                    for key, value in self._spelled_out(*written, more)
                }
        return data

    def _spliced(self, item: Any, more: Mapping[str, Any] | None) -> list[Any]:
        filled = self.filled(item, more)
        return filled if isinstance(item, str) and isinstance(filled, list) else [filled]

    def _spelled_out(
        self, key: str, value: Any, more: Mapping[str, Any] | None
    ) -> Iterator[tuple[str, Any]]:
        if key == "$hook":  # The same words in every place, since a CLI may hash them.
            yield from {"type": "command", "command": f'sh "$HOME/hook.sh" {value}'}.items()
        elif key == "$hooks":
            for event in self.habits.hook_events:
                yield event, [{"hooks": [{"$hook": value}]}]
        elif key == "$arguments":
            yield from self.filled(value, more).items()
        elif key == "$server":
            yield "command", sys.executable
            yield "args", ["-I", "-S", mcp_server.__file__, str(self.root), value]
        else:
            yield key, value


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _hook_script(answers: Mapping[str, list[Answer]], place: Place) -> str:
    cases = []
    for hook, choices in answers.items():
        for answer in choices:
            pattern = "*".join(part and shlex.quote(part) for part in answer.when.split("*"))
            out, err = (shlex.quote(_as_text(place.filled(t))) for t in (answer.out, answer.err))
            first = f"{place.filled(answer.run)}; " if answer.run else ""
            cases.append(
                f"{hook}:*{pattern}*) {first}printf %s {out}; printf %s {err} >&2; "
                f"exit {answer.exit};;\n"
            )
    return f"{_HOOK}{''.join(cases)}esac\n"
