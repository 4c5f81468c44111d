"""Puts a reply's text together: Claude Code sends each block on its own. No I/O."""

from clivet_runtime.agents.turns import Turns
from clivet_runtime.clis.events import Part
from clivet_runtime.clis.transport import Message


class Reply:
    def __init__(self, turns: Turns) -> None:
        self._turns = turns
        self.id = ""
        self._blocks: list[str] = []
        self._blank: list[str] | None = None
        self._streaming = False
        self._calls = False
        self._stop: str | None = None
        self._continues = False

    def event(self, event: Message) -> None:
        match event:
            case {"type": "message_start", "message": {"id": key}}:
                self.begin(key)
                self._streaming = True
            case {"type": "content_block_start"}:
                self._blank = []
            case {"delta": {"type": "text_delta", "text": text}} if self._blank is not None:
                if text.strip():
                    self._blank = None
                else:
                    self._blank.append(text)
            case {"type": "content_block_stop"} if self._blank:
                self._blocks += self._blank  # A block of white space is sent in no other way.
                self._blank = None
            case {"type": "message_delta", "delta": delta}:
                self._stop = delta.get("stop_reason") or self._stop
            case {"type": "message_stop"}:
                self.end()

    def begin(self, key: str) -> None:
        if key != self.id:
            self.end()
            self.id, self._calls, self._stop = key, False, None

    def text(self, text: str) -> None:
        self._blocks.append(text)
        self._blank = None

    def call(self) -> None:
        self._calls = True
        self._say("commentary")

    def stop(self, reason: str | None) -> None:
        self._stop = reason or self._stop

    def end(self) -> None:
        if self._stop == "refusal":
            self._say("retracted")
        elif self._calls or (self._streaming and not self._stop):  # The latter broke off.
            self._say("commentary")
        elif self._blocks:
            self._say("continuation" if self._continues else None)
            # Claude Code asks for the rest of a reply that reached the output limit.
            self._continues = self._stop == "max_tokens"
        self._streaming = False

    def end_turn(self) -> None:
        self.end()
        self._continues = False

    def _say(self, part: Part | None) -> None:
        self._turns.say("".join(self._blocks), part)
        self._blocks.clear()
