"""Its logs are `~/.parrot/ID.jsonl`, with one event to a line."""

import json

from clivet_runtime.clis.events import Event, Header
from clivet_runtime.clis.logs import Segment


class ParrotFiles:
    def scan(self, home):
        return [(log.stat().st_mtime, log.stem, str(log)) for log in home.glob("*.jsonl")]

    def locate(self, home, session_id):
        return log if (log := home / f"{session_id}.jsonl").exists() else None

    def identify(self, log):
        return (log.parent, log.stem) if log.parent.name == ".parrot" else None

    def segments(self, home, log):
        return [Segment(log)]

    def header(self, log):
        return Header(id=log.stem)

    def names(self, home, entries):
        return {}

    def markers(self, log):
        return []

    def children(self, home, log):
        return []

    def holders(self, home, session_id, log):
        return []

    def nudge_arguments(self, session_id, text, held):
        return None


class ParrotFormat:
    MODEL_MARK = b'"model"'

    def parse(self, batches, header, damage):
        for line in (line for lines in batches for line in lines if line):
            if (record := json.loads(line)).keys() == {"kind", "text"}:
                yield Event(**record, turn=1, record=line)

    def type_of(self, record):
        return record["kind"]
