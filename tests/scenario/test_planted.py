"""Each kind of check finds a thing that is planted at a random place."""

import copy
import json
import os
import stat
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clivet.claims.validation import validate
from clivet.lab import Lab
from clivet.scenario.language.checks import Check, FileCheck
from clivet.scenario.language.schema import Run
from clivet.scenario.run.checks import Judge
from clivet.scenario.run.command import Command
from clivet.scenario.run.files import Files
from clivet.scenario.run.matching import Unreadable, offers
from clivet_runtime import sessions
from clivet_runtime.system.removal import remove

SECRETS = st.text('ab "\\\n\t/é<😀', max_size=8).map(lambda odd: f"zq{odd}qz")
FEW = settings(max_examples=15)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")


def decide(check, requests=(), unanswered=(), log=None, commands=None, lab=None):
    model = SimpleNamespace(requests=list(requests), unanswered=list(unanswered))
    participants = SimpleNamespace(
        lab=lab or SimpleNamespace(root=Path(), workspace=Path(), model=model),
        commands=commands or {},
        find=lambda name: name,
        log=lambda actor: log,
    )
    judge = Judge(participants, lambda request, tool: offers(request.tools, tool))
    return judge.decide(validate(Check, check)).passed


def places(value, path=()):
    """The path of every string in a JSON value."""
    if isinstance(value, str):
        yield path
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


def planted(document, data, text, whole=False):
    document = copy.deepcopy(document)
    *above, last = path = data.draw(st.sampled_from(list(places(document))))
    holder = document
    for key in above:
        holder = holder[key]
    cut = data.draw(st.integers(0, len(holder[last])))
    holder[last] = text if whole else holder[last][:cut] + text + holder[last][cut:]
    return document, path


@pytest.mark.real_cli
def test_request_and_log_checks_see_every_string_of_a_real_turn(make_lab, each_cli):
    lab = make_lab(each_cli)
    client = lab.start_daemon()
    client.spawn(each_cli, "Please run `echo hello`.", name="task", tier="full")
    log = sessions.find(each_cli, client.settle("task", 120)["session"], lab.env)
    requests = lab.model.requests
    last = [request for request in requests if request.kind == "main"][-1]
    assert lab.impostor() is None

    @FEW
    @given(st.data(), SECRETS, st.integers(0, 3), st.booleans())
    def in_a_request(data, secret, nesting, ascii_only):
        text = secret
        for _ in range(nesting):
            text = json.dumps({"arguments": text}, ensure_ascii=ascii_only)
        target = data.draw(st.sampled_from(requests))
        part = data.draw(st.sampled_from(["body", "body", "headers"]))
        spoilt = replace(target, **{part: planted(dict(getattr(target, part)), data, text)[0]})
        assert not decide({"request": {"lacks": secret}}, [last, spoilt])
        assert not decide({"request": {"contains": secret, "count": 0}}, [last, spoilt])
        assert not decide({"request": {"lacks": secret}}, [last], [json.dumps(text).encode()])
        assert decide({"request": {"lacks": secret}}, [last])

    @FEW
    @given(st.data())
    def in_a_field(data):
        body, path = planted(last.body, data, "zqqz", whole=True)
        spoilt, dotted = replace(last, body=body), ".".join(map(str, path))
        for term in ("zqqz", {"matches": "^zqqz$"}):
            check = {"request": {"body": {dotted: term}}}
            assert (decide(check, [last, spoilt]), decide(check, [last])) == (True, False)
        assert not decide({"request": {"body": {path[0]: {"lacks": "zqqz"}}}}, [last, spoilt])

    @FEW
    @given(st.data(), st.sampled_from(["image", "input_image"]))
    def an_image(data, kind):
        spoilt = replace(last, body=planted(last.body, data, {"type": kind}, whole=True)[0])
        assert not decide({"request": {"images": False}}, [last, spoilt])
        assert decide({"request": {"images": True}}, [last, spoilt])
        assert decide({"request": {"images": False}}, [last])

    transcript, records = log.read(), [record for _, record in log.records()]

    @FEW
    @given(st.data(), SECRETS)
    def in_a_log(data, secret):
        spoilt = [(None, record) for record in planted(records, data, secret)[0]]
        seen = SimpleNamespace(cli=each_cli, read=lambda: transcript, records=lambda: spoilt)
        assert not decide({"log": {"task": "t", "lacks": secret}}, log=seen)
        assert decide({"log": {"task": "t", "lacks": secret}}, log=log)
        changed = log.read()
        said = [n for n, event in enumerate(changed.events) if "tool" not in event.kind]
        index = data.draw(st.sampled_from(said))
        event = changed.events[index] = copy.replace(changed.events[index], text=json.dumps(secret))
        seen = SimpleNamespace(cli=each_cli, read=lambda: changed)
        assert decide({"log": {"task": "t", "contains": secret, "count": 1}}, log=seen)
        assert not decide({"log": {"task": "t", "kind": event.kind, "lacks": secret}}, log=seen)

    for test in (in_a_request, in_a_field, an_image, in_a_log):
        test()

    size = int(last.headers["content-length"])
    first = next(request for request in requests if request.kind == "main")
    for terms, passed in [
        ({"size": {"min": size * 9 // 10, "max": size * 11 // 10}}, True),
        ({"size": {"max": size // 2}}, False),
        ({"headers": {"User-Agent": {"contains": lab.builds[each_cli].version}}}, True),
        ({"headers": {"user-agent": {"exists": False}}}, False),
        ({"body": {"stream": True, "absent": {"exists": False}}, "every": True}, True),
        ({"contains": "Please run", "lacks": "only-later"}, False),
        ({"contains": "Please run", "without": "only-later", "count": 1}, True),
        ({"contains": "only-later", "every": True}, False),
    ]:
        later = replace(last, body={**last.body, "note": "only-later"})
        assert decide({"request": terms}, [first, later]) == passed, terms
    apart = [replace(first, body={"a": "one-text"}), replace(last, body={"b": "other-text"})]
    for terms, seen, why in [
        ({"lacks": "x"}, [], "nothing to inspect"),
        ({"body": {"misspelt": {"lacks": "x"}}}, [last], "no misspelt to inspect"),
        ({"contains": "one-text", "lacks": "other-text"}, apart, "write without"),
    ]:
        with pytest.raises(Unreadable, match=why):
            decide({"request": terms}, seen)


CHANGES = {
    "mode": lambda path, bit: path.chmod(stat.S_IMODE(path.stat().st_mode) ^ bit),
    "content": lambda path, _: (path / "new").mkdir() if path.is_dir() else path.write_text("b"),
    "name": lambda path, _: path.rename(path.with_name("other")),
    "link": lambda path, _: path.symlink_to(path.rename(path.with_name("moved"))),
    "pipe": lambda path, _: (remove(path) if path.is_dir() else path.unlink(), os.mkfifo(path)),
}
TREES = st.recursive(
    st.none(),
    lambda inner: st.dictionaries(st.sampled_from(["a", ".b", "c d"]), inner),
    max_leaves=8,
)


def grow(path, tree):
    if tree is None:
        path.write_text("a")
        return [path]
    path.mkdir()
    return [path, *(each for name, inner in tree.items() for each in grow(path / name, inner))]


@posix
@settings(max_examples=60)
@given(st.data(), TREES, st.sampled_from(list(CHANGES)), st.booleans())
def test_changed_sees_any_change_anywhere_in_a_tree(data, tree, change, through_a_link):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        victim = data.draw(st.sampled_from(grow(root / "top", tree)))
        (root / "link").symlink_to("top")
        path = root / ("link" if through_a_link else "top")
        files, check = Files(root), validate(FileCheck, {"path": "top", "changed": False})
        files.remember(root)
        assert files.decide(check, path).passed
        CHANGES[change](victim, 1 << data.draw(st.sampled_from([*range(6), 11])))
        assert not files.decide(check, path).passed


@FEW
@given(st.data(), st.binary(max_size=40), st.sampled_from(["zqqz", "\r", "a\r\nb", "é😀"]))
def test_file_and_output_checks_see_text_anywhere(data, noise, secret):
    cut = data.draw(st.integers(0, len(noise)))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "f").write_bytes(noise[:cut] + secret.encode() + noise[cut:])
        lab = SimpleNamespace(root=root, path=root.joinpath)
        assert decide({"file": {"path": "f", "contains": secret}}, lab=lab)
        assert not decide({"file": {"path": "f", "lacks": secret}}, lab=lab)
        streams = {"stdout": "", "stderr": ""}
        streams[data.draw(st.sampled_from(list(streams)))] = (
            (root / "f").read_bytes().decode(errors="replace")
        )
    commands = {"r": SimpleNamespace(exit=0, **streams)}
    assert not decide({"output": {"of": "r", "lacks": secret}}, commands=commands)


@FEW
@given(st.data(), st.integers(1, 3), st.sampled_from([None, 2]))
def test_json_finds_a_field_in_any_payload_that_a_hook_appended(data, count, indent):
    payloads = [{"event": "Pre", "input": {"command": "ls", "paths": ["a", "b"]}}] * count
    payloads, (_, *path) = planted(json.loads(json.dumps(payloads)), data, "zqqz", whole=True)
    text = "".join(json.dumps(each, indent=indent) for each in payloads)
    commands, dotted = (
        {"r": SimpleNamespace(exit=0, stdout=text, stderr="")},
        ".".join(map(str, path)),
    )
    assert decide({"output": {"of": "r", "json": {dotted: "zqqz"}}}, commands=commands)
    never = {"output": {"of": "r", "json": {dotted: {"lacks": "zqqz"}}}}
    assert not decide(never, commands=commands)


@pytest.mark.parametrize("terms", [{"changed": False}, {"lacks": "x"}])
def test_a_file_that_never_was_cannot_be_inspected(tmp_path, terms):
    files = Files(tmp_path)
    files.remember(tmp_path)
    with pytest.raises(Unreadable, match="there is no misspelt"):
        files.decide(validate(FileCheck, {"path": "misspelt", **terms}), tmp_path / "misspelt")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the mark")
@settings(max_examples=8)
@given(st.lists(st.sampled_from(["env -i", "setsid", "nohup", "env HOME=/"]), max_size=4))
def test_a_process_is_found_and_ended_however_it_hides(ways):
    with Lab([]) as lab:
        gate = lab.gate("hidden")
        script = lab.write("stay", f"#!/bin/sh\nPATH={os.defpath}\n{gate.command}\n")
        line = f"cd /; ({' '.join(ways)} {script} >/dev/null 2>&1 &)"
        Command(Run(name="r", argv=["sh", "-c", line]), lab).wait(60)
        gate.reach(60)
        assert decide({"gate": {"name": "hidden", "waiting": True}}, lab=lab)
        assert not decide({"gate": {"name": "hidden", "passed": True}}, lab=lab)
        assert any(str(script) in each for each in lab._census.survivors((), (), 0))
    assert lab._census.survivors((), (), 0) == []
