import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet_runtime.agents.shell import only_reads

DISPATCHES = [
    "dispatch inbox",
    "dispatch --json --caller grok:1 wait --timeout 5m && dispatch inbox",
    "dispatch ask 'May I use $HOME; or `this`?\nSecond line.'",
    'dispatch ask "What’s 李\'s view?"',  # noqa: RUF001
]
READS = [
    "ls -la src/*.py",
    "cat a.txt 2>/dev/null | head -n 5; wc -l *",
    "grep -rn --include=*.py 'a|b' . 2>&1 | sort -u",
    "find . -maxdepth 2 -name '*.py' -o -mtime -1",
    "git log --oneline -5 HEAD^ -- src",
    "git --no-pager show --no-patch; git branch -a; git grep -n x; git merge-base a b",
    "git diff --stat || true\n",
]
OTHERS = [
    *("", "touch a", "mkdir a", "ls > a", "ls >a", "ls 2>a", "cat < a", "ls &", "ls\ntouch a"),
    *("ls; touch a", "ls | tee a", "ls $(touch a)", "ls `touch a`", 'ls "$(touch a)"', "ls <(a)"),
    *("A=1 ls", "./ls", "ls \\; a", "ls 'a", "ls {a,b}", "cd a", "env ls", "ls ;", "(ls)"),
    *("find . -delete", "find . -rm", "find . '-exec' a", "find *", "sort -o a", "sort -uoa"),
    *("grep --filter=x:a b", "grep --save-config", "grep a *", "rg --pre=a b", "rg a -*"),
    *("git", "git branch a", "git -c a=b log", "git log --output=a", "git diff --ext-diff"),
    *("git grep -nOa b", "git branch -d a", "git tag a", "git remote add a b", "'git grep' a"),
    *("dispatch gc", "dispatch land a", "dispatch daemon run", "dispatch skill install all"),
    *("dispatch sessions liveness", "'dispatch ask' a", "dispatch --caller 'a ask' gc"),
]


@pytest.mark.parametrize("line", DISPATCHES + READS + OTHERS)
def test_what_the_grammar_lets_through(line):
    assert only_reads(line) == (line not in OTHERS)


def test_a_huge_line_is_judged_without_backtracking():
    assert not only_reads("echo " + "a " * 50_000 + "$")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@given(
    st.lists(
        st.sampled_from([*" '\"\\;|&><$`()#*\n\t{}!", "echo ", "touch a", "2>&1", " x", "&&"]),
        max_size=8,
    )
    .map(lambda parts: "echo " + "".join(parts))
    .filter(only_reads)
)
def test_whatever_passes_leaves_a_real_shell_nothing_to_change(tmp_path, line):
    done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])
