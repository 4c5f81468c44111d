import os

import pytest

from clivet_runtime.config import Config, find_executable

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the programs have no suffix")


def test_the_desktop_apps_newest_codex_is_found_when_there_is_no_other(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path / "on-path")}

    def install(folder, changed):
        (program := tmp_path / folder / "codex").parent.mkdir(parents=True)
        program.touch(0o755)
        os.utime(program, (changed, changed))
        return str(program)

    soon = 2**32  # Newer than an app that this machine may really have.
    old = install("Applications/Codex.app/Contents/Resources", soon)
    assert find_executable("codex", Config(), env) == old
    new = install("AppData/Local/OpenAI/Codex/bin/0a1b", soon + 2)
    install("Applications/ChatGPT.app/Contents/Resources/codex-cli/bin", soon + 1)
    assert find_executable("codex", Config(), env) == new
    own = install("on-path", 1)
    assert find_executable("codex", Config(), env) == own
