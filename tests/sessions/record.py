"""Makes the logs under `recorded/` with the real CLIs: `python -m tests.sessions.record SPEC...`.

Every version lives through the same story, so that one list of events can be expected of all.
"""

import json
import re
import shutil
import sys
from pathlib import Path

from clivet import builds
from clivet.deadline import Deadline
from clivet.lab import Lab
from clivet.model import Fail, Rule, Say, Subagent
from clivet.probe import Starter
from clivet_runtime import sessions

RECORDED = Path(__file__).with_name("recorded")
NAME = "My Story"

_KEPT_FILES = re.compile(
    r"projects/.*(\.jsonl|\.meta\.json|title\.json)$|rollout-|session_index\.jsonl$"
    r"|/(updates\.jsonl|summary\.json|meta\.json)$"
)
_PROMPT_FIELDS = frozenset(
    [
        "base_instructions",
        "content_blocks",
        "rendered",
        "replacement_history",
        "shape",
        "state",
        "tools",
    ]
)


def rules():
    """The latest prompt comes first, since one that got no answer is still in the news."""
    return [
        Rule(Say("Last words."), when="Last"),
        Rule(Say("Switched."), when="After the switch"),
        Rule(Subagent("Please run `echo child`"), when="Delegate"),
        Rule(Say("Something."), when="Say something"),
        Rule(Fail(), when="Fail now"),
    ]


def tell_story(raw, lab):
    cli = raw()
    cli.run("echo héllo 😀")
    cli.run("exit 3")
    cli.hold("steer")
    cli.steer("One more thing")
    cli.release("steer")
    cli.hold("stop")
    cli.interrupt()
    cli.finish()
    for prompt in ("Fail now", "Say something", "Delegate"):
        cli.turn(prompt)
    parent = sessions.find(cli.cli, cli.session, lab.env)
    cli.deadline.until(lambda: [c for c in parent.children() if c.read().settled], "the child")
    ENDINGS[cli.cli](cli, lab.models(cli.cli)[1])
    cli.close()


def end_claude(cli, model):
    cli.call("set_model", model=model)
    for prompt in ("After the switch", f"/rename {NAME}", "/compact", "Last", "/compact"):
        cli.turn(prompt)


def end_grok(cli, model):
    cli.call("session/set_model", sessionId=cli.session, modelId=model)
    cli.turn("After the switch")
    cli.call("_x.ai/session/rename", sessionId=cli.session, title=NAME, cwd=str(cli.lab.workspace))
    cli.turn("Last")
    cli.log(9)


def end_codex(cli, model):
    def thread(method, **params):
        return cli.call(method, threadId=cli.session, **params)

    cli.turn("After the switch", model=model, effort="low")
    thread("thread/compact/start")
    cli.finish()
    cli.turn("Last")
    story = cli.session
    cli.session = thread("thread/fork")["thread"]["id"]
    thread("thread/name/set", name="Fork")
    cli.turn("The fork's own")
    cli.turn("Taken back")
    if thread("thread/revert", beforeTurnId=cli.turn_id).error:
        thread("thread/rollback", numTurns=1)
    cli.turn("After the revert")
    cli.session = story
    thread("thread/name/set", name=NAME)


ENDINGS = {"claude": end_claude, "codex": end_codex, "grok": end_grok}


def without_prompts(value):
    """Take the vendors' prose out, but keep the tags by which it is recognised."""
    if isinstance(value, dict):
        if "attachment" in value and value["attachment"]["type"] != "queued_command":
            value = value | {"attachment": {"type": value["attachment"]["type"]}}
        return {
            key: item if key == "arguments" else without_prompts(item)
            for key, item in value.items()
            if key not in _PROMPT_FIELDS
        }
    if isinstance(value, list):
        return [without_prompts(item) for item in value]
    if isinstance(value, str) and len(value.split()) > 8 and not value.startswith("Chunk ID"):
        if query := re.search(r"\n<user_query>\n.*\n</user_query>", value, re.DOTALL):
            return f"[removed]{query[0]}"
        return re.match(r"(<[\w-]+>)?", value)[0] + "[removed]"
    return value


def publish(lab, cli, target):
    home = sessions.home(cli, lab.env).path
    offsets = {}
    for path in sorted(home.rglob("*")):
        name = path.relative_to(home).as_posix()
        if not (path.is_file() and _KEPT_FILES.search(name) and "skills" not in name):
            continue
        data = path.read_bytes()
        old, kept = 0, b""
        for text in data.splitlines(keepends=True) if path.suffix == ".jsonl" else [data]:
            record = without_prompts(json.loads(text))
            if base := record.get("payload", {}).get("history_base"):
                base["end_byte_offset"] = offsets[base["thread_id"], base["end_byte_offset"]]
            line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            kept += lab.scrub(line).replace("[lab]", "/lab").encode() + b"\n"
            old += len(text)
            offsets[path.stem[-36:], old] = len(kept)
        copy = target / lab.scrub(name).replace("[lab]", "lab")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(kept)


def main(specs):
    for build in map(builds.fetch, specs):
        target = RECORDED / f"{build.cli}-{build.version}"
        with Lab([build], rules=rules()) as lab:
            raw = Starter(build, lab, Deadline(120))
            try:
                tell_story(raw, lab)
            finally:
                raw.close()
            shutil.rmtree(target, ignore_errors=True)
            publish(lab, build.cli, target)


if __name__ == "__main__":
    main(sys.argv[1:])
