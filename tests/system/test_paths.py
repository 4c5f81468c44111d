import json
import os
import stat
import sys

import pytest

from clivet_runtime.system import paths
from clivet_runtime.system.windows import shims
from tests.system.helpers import posix_only

NPM_SCRIPT = 'IF EXIST "%dp0%\\node.exe" (\r\n)\r\nendLocal & "%_prog%"  "%dp0%\\{}" %*\r\n'
NPM_PROGRAM = '@ECHO off\r\nSET dp0=%~dp0\r\n"%dp0%\\{}"   %*\r\n'
PNPM = '@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\{}" %*\r\n)'


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(0o755)
    return str(path)


@posix_only
def test_a_private_directory_is_closed_again(tmp_path):
    paths.private_dir(tmp_path / "a/b")
    (tmp_path / "a/b").chmod(0o755)
    paths.private_dir(tmp_path / "a/b")
    assert stat.S_IMODE((tmp_path / "a/b").stat().st_mode) == 0o700


def test_a_program_is_found_on_the_given_path_and_never_in_our_directory(tmp_path, monkeypatch):
    name = "tool.exe" if sys.platform == "win32" else "tool"
    write(tmp_path / name)
    wanted = write(tmp_path / "bin" / name)
    monkeypatch.chdir(tmp_path)
    env = {"PATH": os.pathsep.join(["", ".", str(tmp_path / "bin")])}
    assert paths.find_program("tool", env) == paths.find_program(wanted, {}) == wanted
    assert paths.find_program("tool", {}) is None
    with pytest.raises(FileNotFoundError):
        paths.command("other", env)


def test_npms_script_for_sh_is_passed_over(tmp_path):
    write(tmp_path / "tool", "#!/bin/sh")
    shim = write(tmp_path / "tool.cmd")
    assert shims.find("tool", [str(tmp_path)]) == shims.find(str(tmp_path / "tool"), []) == shim


def test_a_shim_for_a_program_gives_that_program(tmp_path):
    program = write(tmp_path / "node_modules/@maker/tool/bin/tool.exe")
    shim = write(
        tmp_path / "tool.cmd", NPM_PROGRAM.format(r"node_modules\@maker\tool\bin\tool.exe")
    )
    assert shims.unwrap(shim, []) == shims.unwrap(program, []) == [program]


@pytest.mark.parametrize("template", [NPM_SCRIPT, PNPM], ids=["npm", "pnpm"])
@pytest.mark.parametrize("modules", ["node_modules", "node_modules/@maker/tool/node_modules"])
def test_a_shim_for_a_launcher_gives_the_platform_packages_program(tmp_path, template, modules):
    optional = {"@maker/tool-linux-x64": "1", "@maker/tool-win32-x64": "1"}
    manifest = json.dumps({"optionalDependencies": optional})
    write(tmp_path / "node_modules/@maker/tool/package.json", manifest)
    write(tmp_path / modules / "@maker/tool-win32-x64/vendor/x64/path/rg.exe")
    program = write(tmp_path / modules / "@maker/tool-win32-x64/vendor/x64/bin/tool.exe")
    shim = write(tmp_path / "tool.cmd", template.format(r"node_modules\@maker\tool\bin\tool.js"))
    assert shims.unwrap(shim, []) == [program]


def test_a_shim_for_a_plain_script_gives_node(tmp_path):
    write(tmp_path / "node_modules/tool/package.json", "{}")
    script, node = write(tmp_path / "node_modules/tool/cli.js"), write(tmp_path / "nodejs/node.exe")
    shim = write(tmp_path / "tool.cmd", NPM_SCRIPT.format(r"node_modules\tool\cli.js"))
    assert shims.unwrap(shim, [str(tmp_path / "nodejs")]) == [node, script]


def test_any_other_batch_file_is_refused(tmp_path):
    with pytest.raises(OSError, match=r"give the path of the \.exe"):
        shims.unwrap(write(tmp_path / "tool.BAT", "other.exe %*"), [])
