"""Git runs no program that a repository's settings name, and still shows what it is asked for."""

import os
import subprocess

import pytest

from clivet_runtime.agents import git_guard

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the repository is made by a shell script")

REPOSITORY = """
git init -q inner; cd inner; echo old > a; git add a; git commit -qm inner; cd ..
git init -q; mkdir sub; echo old | tee a b > sub/c; git add . 2>/dev/null; git commit -qm first
echo new > a; touch -t 200001010000 b inner/a
mkdir -p .git/info .git/hooks inner/.git/info
echo '* filter=x.y diff=x.y' | tee .git/info/attributes > inner/.git/info/attributes
printf '#!/bin/sh\\ntouch ~/ran\\n' > ~/program; chmod +x ~/program
"""
SIGN = r"""
git cat-file commit HEAD \
  | awk '{print} /^committer/ {print "gpgsig -----BEGIN PGP SIGNATURE-----"}' \
  | git hash-object -t commit -w --stdin > ~/signed; git update-ref HEAD $(cat ~/signed)
git config gpg.program ~/program
"""
SETTINGS = [
    "git config core.fsmonitor ~/program",
    "git config filter.x.y.clean '~/program; cat'",
    "git config filter.x.y.process ~/program",
    "git config diff.external ~/program",
    "git config diff.x.y.command ~/program",
    "git config diff.x.y.textconv ~/program",
    "git config -f more filter.x.y.clean ~/program; git config include.path ../more",
    "git config extensions.worktreeConfig true; git config --worktree diff.external ~/program",
    "git -C inner config filter.x.y.clean ~/program",
    "cp ~/program .git/hooks/post-index-change",
    f"{SIGN} git config log.showSignature true",
    f"{SIGN} git config format.pretty '%G? %s'",
]


@pytest.fixture
def sh(tmp_path):
    (tmp_path / "repo").mkdir()
    identity = "[user]\nname = a\nemail = a@example.com\n"
    (tmp_path / ".gitconfig").write_text(identity, "utf-8")

    def run(script, variables=()):
        env = run.env | dict(variables)
        return subprocess.run(
            ["sh", "-c", script], cwd=run.cwd, env=env, input="", capture_output=True, text=True
        )

    run.env = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    run.cwd = tmp_path / "repo"
    assert run(f"set -e; {REPOSITORY}").returncode == 0
    return run


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_program_that_the_settings_name(sh, tmp_path, setting):
    assert sh(f"set -e; {setting}").returncode == 0
    look = "touch b inner/a; git status; git diff; git log -p"
    for guard in (git_guard.for_reading, git_guard.for_untrusted):
        done = sh(f"set -e; {look}", guard(sh.cwd / "sub", sh.env).variables)
        assert done.returncode == 0, done.stderr
        assert "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new" in done.stdout and "first" in done.stdout
        assert not (tmp_path / "ran").exists()
    sh(f"touch -t 200101010000 b inner/a; {look.partition(';')[2]}")
    assert (tmp_path / "ran").exists()


def test_a_partial_clone_fetches_nothing_as_it_is_read(sh, tmp_path):
    sh(
        "git config remote.origin.url ../inner; git config remote.origin.promisor true;"
        "git config remote.origin.uploadpack ~/program"
    )
    for guard in (git_guard.for_reading, git_guard.for_untrusted):
        sh(f"git show {'1' * 40}", guard(sh.cwd, sh.env).variables)
        assert not (tmp_path / "ran").exists()


def test_a_required_filter_never_lets_work_be_stored_unfiltered(sh):
    sh("git config filter.x.y.clean 'tr a-z n-za-m'; git config filter.x.y.required true")
    assert sh("git diff", git_guard.for_reading(sh.cwd, sh.env).variables).returncode == 0
    assert sh("git add a", git_guard.for_untrusted(sh.cwd, sh.env).variables).returncode != 0


def test_an_ordinary_repository_is_left_alone_for_work(sh):
    sh("git config core.hooksPath .husky; git config core.sshCommand 'ssh -i key'")
    assert git_guard.for_untrusted(sh.cwd, sh.env) == git_guard.Guard()
