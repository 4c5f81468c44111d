"""Live mode, with a second scripted server on loopback in the vendor's place."""

import os
from pathlib import Path

import pytest

from clivet import clis
from clivet.errors import NotRun
from clivet.lab import Live
from clivet.model import Fail, Rule
from tests.lab.printing import one_turn

KEY = "sk-made-up-0123456789"


@pytest.fixture
def vendor(make_lab):
    def lacks_key(request):
        return not any(value.endswith(KEY) for value in request.headers.values())

    return make_lab(rules=[Rule(Fail(401, "bad key sk-wrong"), applies=lacks_key)]).model


def live(cli, vendor, key=KEY, **options):
    variables = {clis.dialect(cli).key_variable: key}
    return Live(
        variables | {f"CLIVET_ENDPOINT_{cli.upper()}": vendor.url(cli)}, clis.dialects(), **options
    )


def test_the_key_reaches_the_vendor_and_never_the_lab(make_lab, each_cli, vendor):
    run = live(each_cli, vendor)
    lab = make_lab(each_cli, live=run, unconfined=True)
    done = one_turn(lab, each_cli, "Please run `env > env.txt`")
    assert done.returncode == 0, done.stderr
    assert "HOME=" in lab.path("env.txt").read_text()
    assert not [
        p
        for p in lab.root.rglob("*")
        if p.is_file() and not p.is_symlink() and KEY.encode() in p.read_bytes()
    ]
    assert lab.model.errors == []
    assert run.used == lab.model.tokens >= 30


@pytest.mark.skipif(not Path("/proc/self/ns").exists(), reason="the sandbox needs Linux")
def test_a_live_model_is_confined_to_its_lab(make_lab, each_cli, vendor):
    outside = make_lab().write("private.txt", "private")
    lab = make_lab(each_cli, live=live(each_cli, vendor))
    command = f"cat {outside} > seen.txt; echo changed > {outside}; dispatch --help > help.txt"
    done = one_turn(lab, each_cli, f"Please run `{command}`")
    assert done.returncode == 0, done.stderr
    assert outside.read_text() == "private"
    assert "spawn" in lab.path("help.txt").read_text()
    if outside.is_relative_to(os.path.expanduser("~")):
        assert lab.path("seen.txt").read_text() == ""


def test_a_refused_key_is_an_error_that_does_not_quote_it(make_lab, vendor):
    lab = make_lab("codex", live=live("codex", vendor, "sk-wrong"), unconfined=True)
    one_turn(lab, "codex", "Hello")
    assert "answered 401" in str(lab.model.errors[0])
    assert "bad key [key]" in str(lab.model.errors[0])


def test_an_outage_is_an_error_that_does_not_name_the_endpoint(make_lab, vendor):
    lab = make_lab("codex", live=live("codex", vendor), unconfined=True)
    vendor.close()
    one_turn(lab, "codex", "Hello")
    assert "cannot be reached" in str(lab.model.errors[0])
    assert "127.0.0.1" not in str(lab.model.errors[0])


def test_the_budget_stops_a_cell_and_then_the_run(make_lab, vendor):
    run = live("codex", vendor, budget=1)
    lab = make_lab("codex", live=run, unconfined=True)
    one_turn(lab, "codex", "Please run `true`")
    assert len(vendor.requests) == 1
    assert "budget" in str(lab.model.errors[0])
    with pytest.raises(NotRun, match="budget"):
        make_lab("codex", live=run)


def test_no_key_means_not_run(make_lab):
    with pytest.raises(NotRun, match="XAI_API_KEY is not set"):
        make_lab("grok", live=Live({}, clis.dialects()))
