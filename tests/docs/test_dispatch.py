"""The manual's `dispatch` examples, typed into a shell in a lab with the real CLIs."""

import contextlib
import shlex
import subprocess
import sys
from compression import zstd

import pytest

from clivet.deadline import Deadline
from clivet.model import Rule, Shell
from clivet.probe.session import Starter
from clivet_runtime import sandbox, sessions
from tests.docs.pages import commands, examples


def typed(lab, lines):
    done = lab.run("bash", "-euc", "\n".join(lines), timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(lab, page):
    (program,) = examples(page, "python")
    return typed(lab, [shlex.join([sys.executable, "-c", program])])


def only_log(lab, cli):
    (session,) = sessions.home(cli, lab.env).sessions()
    return session.read()


@pytest.mark.parametrize(
    ("page", "language"), [("README.md", "sh"), ("docs/dispatch.md", "console")]
)
def test_a_task_is_handed_over_and_followed_up(make_lab, page, language):
    lab = make_lab("codex")
    said = typed(lab, [*commands(page, language, "dispatch spawn"), "dispatch wait"])
    assert "(review) finished turn 1" in said
    sent = [event.text for event in only_log(lab, "codex").events if event.kind == "user"]
    assert sent == ["Review the last commit.", "Which line?"]


def test_the_settings_choose_the_program_and_the_model(make_lab):
    lab = make_lab("codex")
    (settings,) = examples("docs/dispatch.md", "toml")
    lab.write("../dispatch/config.toml", settings)
    lab.write("~/bin/codex", '#!/bin/sh\ntouch "$HOME/chosen"\nexec codex "$@"\n')
    typed(lab, ["dispatch spawn codex Hello.", "dispatch wait"])
    assert lab.path("~/chosen").exists()
    assert only_log(lab, "codex").header.model == "gpt-5.5"


def test_the_client_prints_a_result(make_lab):
    assert python(make_lab("claude"), "docs/dispatch.md") == "Done.\nDone.\n"


def test_the_skill_and_the_plugin_come_and_the_plugin_goes(make_lab):
    lab = make_lab("codex")
    config = lab.write("~/.codex/config.toml", {"features": {"plugins": True}})
    before = config.read_bytes()
    typed(lab, commands("docs/hosts.md", "console", "skill install"))
    assert len(list(lab.home.glob(".*/skills/dispatch/SKILL.md"))) == 3
    typed(lab, commands("docs/hosts.md", "console", "plugin add"))
    assert b"dispatch@clivet" in config.read_bytes()
    typed(lab, commands("docs/hosts.md", "console", "plugin remove"))
    assert config.read_bytes().strip() == before.strip()


def test_a_sandboxed_task_is_shown_and_landed(make_lab):
    tidy = Shell("echo tidy > src/app.py; rm src/old.py")
    lab = make_lab("codex", rules=[Rule(tidy, when="Remove the dead code")])
    if reason := sandbox.unavailable(lab.env):
        pytest.skip(reason)
    app, old = lab.write("src/app.py", "dead\n"), lab.write("src/old.py", "dead\n")
    said = typed(lab, commands("docs/sandbox.md", "console", "dispatch land"))
    assert "edited   src/app.py\ndeleted  src/old.py\n2 changes. To apply: dispatch land" in said
    assert (app.read_bytes(), old.exists()) == (b"tidy\n", False)


def test_sessions_are_listed_and_read(make_lab):
    lab = make_lab("codex")
    with contextlib.closing(Starter(lab.builds["codex"], lab, Deadline(120))) as raw:
        codex = raw()
        codex.run("echo shipped")
        codex.call("thread/name/set", threadId=codex.session, name="Release notes")
    log = sessions.find("codex", codex.session, lab.env).path
    lab.write("rollout.jsonl.zst", zstd.compress(log.read_bytes()))
    listing, named, following, packed = commands("docs/sessions.md", "console", "sessions list")
    assert "Release notes" in typed(lab, [listing])
    assert "echo shipped" in typed(lab, [named])
    assert '"kind": "turn_end"' in typed(lab, [packed])
    assert python(lab, "docs/sessions.md").startswith(codex.session)

    argv = shlex.split(following.replace("01a2e056", codex.session[:8]))
    with subprocess.Popen(argv, env=lab.env, stdout=subprocess.PIPE, encoding="utf-8") as follower:
        seen = any("echo shipped" in line for line in follower.stdout)
        follower.kill()
    assert seen

    (settings,) = examples("docs/sessions.md", "toml")
    lab.write("../dispatch/config.toml", settings)
    assert codex.session in typed(lab, ["dispatch sessions liveness"])
