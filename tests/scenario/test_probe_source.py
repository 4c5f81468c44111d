"""A probe's digest follows what it runs, and nothing else."""

import pytest

from clivet.plugin import probe_source

PROBE = '''
import json
from os import getcwd

import pytest
from helpers import answer

LIMIT = 3
KNOWN = [{"cli": "grok", "why": "It drops it."}]


@pytest.fixture
def thing():
    return LIMIT


@pytest.mark.claim("one", "The first.", clis=["grok"], known=KNOWN)
@pytest.mark.filterwarnings("ignore")
def test_one(check, thing, flag=True):
    """A docstring."""
    found = {"a": answer(getcwd())}  # A comment.
    check("ok", flag, f"wanted {found['a']!r:>{thing}} or {thing:.2f}; it's \\"{found=}\\"")


@pytest.mark.claim("two", "The second.")
def test_two(check):
    check("other", json.loads("1"))
'''
HELPERS = "def answer(text):\n    return 42\n"


def digest_of(folder, probe=PROBE, helpers=HELPERS, conftests=()):
    (folder / "helpers.py").write_bytes(helpers.encode())
    (folder / "test_p.py").write_bytes(probe.encode())
    return probe_source.digest(folder / "test_p.py", "test_one", conftests)


def test_it_is_the_same_on_every_python_and_machine(tmp_path):
    assert digest_of(tmp_path) == "e5d663ab50344366"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\nimport json", "\ufeff\nimport json, re"),
        ("The first.", "Reworded."),
        ("It drops it.", "Another cause."),
        ("A docstring.", "Another."),
        ("# A comment.", ""),
        ('"ok"', "'ok'"),
        ('json.loads("1")', "False"),
    ],
)
def test_wording_and_other_probes_leave_it_alone(tmp_path, old, new):
    assert digest_of(tmp_path, PROBE.replace(old, new)) == digest_of(tmp_path)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("flag=True", "flag=1"),
        ("LIMIT = 3", "LIMIT = 4"),
        ("import getcwd", "import getpid as getcwd"),
        ('clis=["grok"]', 'clis=["grok"], timeout=5'),
        ('"ignore"', '"error"'),
        ("LIMIT = 3", "LIMIT = 3\njson.loads = None"),
        ("LIMIT = 3", "LIMIT = 3\n@pytest.fixture(autouse=True)\ndef always(): pass"),
    ],
)
def test_a_change_in_what_is_run_changes_it(tmp_path, old, new):
    assert digest_of(tmp_path, PROBE.replace(old, new)) != digest_of(tmp_path)


def test_it_covers_the_modules_beside_the_probe(tmp_path):
    (conftest := tmp_path / "conftest.py").write_bytes(b"x = 1")
    changed = digest_of(tmp_path, helpers=HELPERS.replace("42", "43"))
    assert len({changed, digest_of(tmp_path), digest_of(tmp_path, conftests=[conftest])}) == 3
