def test_a_blank_key_is_not_set_as_for_a_live_run(clivet, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "")
    monkeypatch.setenv("XAI_API_KEY", "made-up")
    output = clivet("doctor")[1]
    states = {line.split()[1]: line.split()[0] for line in output.splitlines()}
    assert (states["OPENAI_API_KEY"], states["XAI_API_KEY"]) == ("note", "ok")
    assert "made-up" not in output
