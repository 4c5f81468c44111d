import os

import pytest


def test_a_blank_key_is_not_set_as_for_a_live_run(clivet, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "")
    monkeypatch.setenv("XAI_API_KEY", "made-up")
    output = clivet("doctor")[1]
    states = {line.split()[1]: line.split()[0] for line in output.splitlines()}
    assert (states["OPENAI_API_KEY"], states["XAI_API_KEY"]) == ("note", "ok")
    assert "made-up" not in output


@pytest.mark.skipif(os.name == "nt", reason="the made-up node is a shell script")
@pytest.mark.parametrize(("version", "state"), [("v24.9.0", "missing"), ("v26.0.0", "ok")])
def test_node_must_be_recent(clivet, monkeypatch, tmp_path, version, state):
    (tmp_path / "node").write_text(f"#!/bin/sh\necho {version}\n", encoding="utf-8")
    (tmp_path / "node").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert [state, "node"] in [line.split()[:2] for line in clivet("doctor")[1].splitlines()]
