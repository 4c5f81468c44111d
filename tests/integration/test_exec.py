"""`clivet exec`, as a user runs it."""

import json
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest

from clivet.claims.document import InvalidScenario
from clivet.integration import outside, rules
from tests.scenario.project import Project

posix = pytest.mark.skipif(os.name == "nt", reason="its commands are for sh")
TRAP = "#!/bin/sh\necho the bundled copy ran; exit 9"
BUNDLED = (
    "site/claude_agent_sdk/_bundled/claude",
    "node_modules/@openai/codex-x/vendor/t/bin/codex",
)


def run(project, *words, cli="grok"):
    return project.run("clivet", "exec", "--cli", cli, *words)


@posix
def test_a_command_gets_the_build_the_model_and_its_own_folder_but_no_key(tmp_path, pinned):
    pinned("grok")
    script = """
        grok --always-approve -p 'Write it down: teapots'
        echo "[$MODE] [$XAI_API_KEY] [$MY_TOKEN] [$DB_PASSWORD] [$GROK_HOME] $(cat ~/.npm/cached)"
        exit 7
    """
    files = {
        "work/test.sh": script,
        "work/rules.yaml": "- when: (?P<it>tea\\w+)\n  write: {path: note, content: '{{ it }}'}",
        "home/.npm/cached": "from the cache",
        "home/.grok/config.toml": "not TOML",
    }
    project = Project(tmp_path, files)
    project.folder = tmp_path / "work"
    project.env |= {"MODE": "e2e", "XAI_API_KEY": "real", "MY_TOKEN": "t", "DB_PASSWORD": "wanted"}
    project.env["GROK_HOME"] = str(tmp_path / "home/.grok")
    project.env["CLIVET_LABS"] = str(Path(project.env["CLIVET_CACHE"], "labs"))
    options = ["--model", "rules.yaml", "--env", "DB_PASSWORD", "--evidence", ".clivet/evidence"]
    code, output = run(project, *options, "--", "sh", "test.sh")
    assert code == 7, output
    assert "[e2e] [lab-" in output and "] [] [wanted] [] from the cache" in output
    assert "tool_call write" in output
    assert (tmp_path / "work/note").read_text(encoding="utf-8") == "teapots"
    assert os.listdir(tmp_path / "home/.grok") == ["config.toml"]
    assert (tmp_path / "home/.npm/cached").exists()
    result = project.results()["sh test.sh"]
    assert (result.basis, result.outcome, result.controls) == ("exec", "fails", ())


@posix
def test_the_copy_that_an_sdk_bundles_never_runs(tmp_path, pinned):
    spawn = "require('child_process').spawnSync(process.argv[1], ['--version'], {stdio: 'inherit'})"
    call = "import subprocess, sys; subprocess.run([sys.argv[1], '--version'], env={})"
    script = "".join(
        f'node -e "{spawn}" {path}\n"{sys.executable}" -c "{call}" {path}\n' for path in BUNDLED
    )
    project = Project(tmp_path, {**dict.fromkeys(BUNDLED, TRAP), "test.sh": script})
    for path in BUNDLED:
        (tmp_path / path).chmod(0o755)
    code, output = run(project, "--", "sh", "test.sh", cli="codex")
    assert code == 0 and "bundled copy" not in output, output
    assert output.count(pinned("codex").version) == output.count("claude is not in this lab") == 2


@posix
@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["--", "no-such-program"], 127, "there is no command no-such-program"),
        (["--", "true"], 1, "never started grok"),
        (["--timeout", "0.1", "--", "sleep", "600"], 124, "still ran after 0.1 s"),
        (["--", "sh", "-c", "grok --version; env -i sleep 601 >&- 2>&- &"], 1, "ended: sleep 601"),
    ],
)
def test_a_command_that_shows_nothing_does_not_pass(tmp_path, pinned, words, code, said):
    pinned("grok")
    project = Project(tmp_path)
    found, output = run(project, "--evidence", ".clivet/evidence", *words)
    assert found == code and said in output, output
    assert code == 127 or [result.outcome for result in project.results().values()] == ["error"]


@posix
def test_ctrl_c_leaves_nothing_running(tmp_path, pinned):
    pinned("grok")
    script = "trap '' INT; sleep 600 & echo $! $HOME; wait"
    with Project(tmp_path).start(
        "clivet", "exec", "--cli=grok", "--", "sh", "-c", script
    ) as clivet:
        pid, home = clivet.stdout.readline().split()
        sleeper = psutil.Process(int(pid))
        clivet.send_signal(signal.SIGINT)
        assert clivet.wait() == 130
    assert not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE
    assert not Path(home).exists()


def test_secrets_and_the_clis_own_variables_stay_outside():
    kept = {"PATH": "", "CI": "", "DATABASE_URL": "", "CARGO_HOME": ""}
    names = (
        "ANTHROPIC_BASE_URL CLAUDE_CONFIG_DIR CODEX_HOME GH_TOKEN SSH_AUTH_SOCK npm_config__auth"
    )
    assert outside.variables(kept | dict.fromkeys(names.split(), "")) == kept


@pytest.mark.parametrize("text", ["\ufeff- {when: a, say: b}\r\n", "model: {when: a, say: b}"])
def test_rules_are_a_list_or_a_scenarios_model_key(tmp_path, text):
    (tmp_path / "rules.yaml").write_bytes(text.encode())
    assert [rule.when for rule in rules.load(tmp_path / "rules.yaml", "codex")] == ["a"]


def test_each_mistake_in_the_rules_is_told_with_its_place(tmp_path):
    lines = [{"when": "a", "sya": "b"}, {"say": "{{ nothing }}"}, {"hold": "gate"}]
    (tmp_path / "r.yaml").write_text("".join(f"- {json.dumps(n)}\n" for n in lines), "utf-8")
    with pytest.raises(InvalidScenario, match=r'(?s):1:.*"say".*:2:.*"nothing".*:3:.*scenarios'):
        rules.load(tmp_path / "r.yaml", "codex")
