import pytest

from clivet_runtime import config
from clivet_runtime.errors import DispatchError

CLEAN = 'concurrency = 3\n\n[agents.codex]\nmodel = "m"\n[sessions]\nwatch = ["a"]\n'


@pytest.mark.parametrize("saved", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n")])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "config.toml").write_bytes(saved.encode())
    assert config.load(tmp_path) == config.Config(
        concurrency=3,
        agents={"codex": config.AgentConfig(model="m")},
        sessions=config.SessionsConfig(watch=("a",)),
    )


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"concurency = 3", "unknown key 'concurency'; use one of concurrency"),
        (b"[agents.gemini]", "unknown key 'agents.gemini'"),
        (b"[agents.codex]\nmodle = 'x'", "unknown key 'agents.codex.modle'"),
        (b"concurrency = true", "concurrency must be a whole number"),
        (b"stall_minutes = nan", "stall_minutes must be a number above 0"),
        (b"agents = 1", "agents must be a table"),
        (b"[agents.grok]\npath = 'bin/grok'", "must be an absolute path"),
        (b"concurrency = ", "Invalid value"),
        ("concurrency = 3".encode("utf-16"), "not UTF-8"),
        pytest.param(b"#" * (2 << 20), "over the limit", id="huge"),
        pytest.param(b"a = " + b"[" * 9000, "recursion", id="deep"),
    ],
)
def test_a_mistake_is_one_line_that_names_the_file(tmp_path, saved, message):
    (tmp_path / "config.toml").write_bytes(saved)
    with pytest.raises(DispatchError, match=message) as raised:
        config.load(tmp_path)
    assert str(raised.value).startswith(str(tmp_path / "config.toml"))
    assert "\n" not in str(raised.value)
