"""The log of a session that runs in a terminal."""

from collections.abc import Callable, Mapping, Sequence

from clivet.errors import CliError
from clivet.terminal.submission import Submission
from clivet_runtime import sessions
from clivet_runtime.sessions.session import Session, Transcript


class SessionLog:
    def __init__(self, cli: str, env: Callable[[], Mapping[str, str]]) -> None:
        self.cli, self._env = cli, env
        self.id: str | None = None
        self._older: set[str] | None = None
        self._read: tuple[object, Transcript] = (None, Transcript())

    def expect(self, session_id: str | None) -> None:
        """A session is about to start. With no id, it is the next one to appear."""
        self.id = session_id
        if session_id is None:
            self._older = {each.id for each in sessions.home(self.cli, self._env()).sessions()}

    def session(self) -> Session | None:
        home = sessions.home(self.cli, self._env())
        if self.id is None and self._older is not None:
            newer = (each for each in reversed(home.sessions()) if each.id not in self._older)
            self.id = next((each.id for each in newer if _is_main(each.read())), None)
        return home.find(self.id) if self.id else None

    def read(self) -> Transcript:
        """Empty while there is no log. It is parsed again only when it has grown."""
        if session := self.session():
            mark = session.revision()
            if mark != self._read[0]:
                self._read = (mark, session.read())
        return self._read[1]

    def prompts(self) -> list[str]:
        return [event.text for event in self.read().events if event.kind == "user"]

    def account(self, typed: Sequence[tuple[str, int]]) -> list[Submission]:
        """Give each typed prompt, with the number of prompts before it, a record of its own."""
        prompts, found = self.prompts(), []
        for index, (text, since) in enumerate(typed):
            logged = Submission.among(text, prompts[since:]).logged
            # A later prompt may rightly hold the same words.
            times = len(Submission.among(text, [other for other, _ in typed]).logged)
            if len(logged) > times:
                raise CliError(f"{self.cli} logged prompt {index + 1} {len(logged)} times")
            found.append(Submission(text, logged[:1]))
        return found


def _is_main(transcript: Transcript) -> bool:
    return transcript.header.directory is not None and transcript.header.parent is None
