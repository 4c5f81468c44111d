import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clivet_clis.codex.host_plugin import without_trust

KEY = "dispatch@clivet:hooks/hooks.json:post_tool_use:0:0"
OURS = f'\n[hooks.state."{KEY}"]\ntrusted_hash = "sha256:1"\n'
THEIRS = '\n[hooks.state."dispatch@other:hooks.json:stop:0:0"]\ntrusted_hash = "sha256:2"\n'
TOP = '# Mine.\nmodel   =  "m"  # why\n'
TABLES = [
    THEIRS,
    "\n# About the next table.\n[tui]\nanimations = false\n",
    "\n[mcp_servers.a]\nargs = [\n  'x', # first\n]\n",
    '\n[[hooks.Stop]]\nmatcher = "caf\u00e9\u2028"\n',
    "\n# A last word.\n",
]


@pytest.fixture
def config(home):
    (home / ".codex").mkdir()
    return home / ".codex/config.toml"


@given(
    st.lists(st.sampled_from(TABLES), unique=True),
    st.integers(0, len(TABLES)),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_only_our_record_goes_wherever_it_stands(tables, place, start, newline):
    def saved(parts):
        return (start + TOP + "".join(parts)).replace("\n", newline)

    before = saved([*tables[:place], OURS, *tables[place:]])
    assert without_trust(before, [KEY]) == saved(tables)


def test_the_empty_table_that_codex_adds_goes_too():
    assert without_trust(f"{TOP}\n[hooks.state]\n{OURS}", [KEY]) == TOP


@pytest.mark.parametrize(
    "record",
    [
        f'[hooks.state]\n"{KEY}" = {{ trusted_hash = "1" }}\nother = {{ a = 1 }}\n',
        f'[hooks.state]\n"{KEY}".trusted_hash = "1"\n"{KEY}".enabled = true\nother.a = 1\n',
        f'hooks.state = {{ "{KEY}" = {{ trusted_hash = "1" }}, other = {{ a = 1 }} }}\n',
        f"[ hooks.state.'{KEY}' ] # ours\ntrusted_hash = '1'\n[hooks.state.other]\na = 1\n",
    ],
)
def test_other_ways_to_write_the_record(record):
    left = without_trust(TOP + record, [KEY])
    assert left.startswith(TOP)
    assert tomllib.loads(left)["hooks"] == {"state": {"other": {"a": 1}}}


@pytest.mark.parametrize("enabled", ["true", "false"])
def test_nothing_is_done_while_the_plugin_is_installed(dispatch, config, enabled):
    text = f'{TOP}[plugins."dispatch@clivet"]\nenabled = {enabled}\n{OURS}'
    config.write_text(text, "utf-8")
    code, out, _ = dispatch("plugin", "cleanup")
    assert (code, "codex plugin remove" in out) == (0, True)
    assert config.read_text("utf-8") == text


def test_a_home_without_codex_is_left_empty(dispatch, home):
    assert dispatch("plugin", "cleanup")[:2] == (0, "Nothing was left to remove.\n")
    assert not list(home.iterdir())


@pytest.mark.parametrize("data", [b"model = \n", b"# \xff\n"])
def test_a_broken_config_is_named_and_kept(dispatch, config, data):
    config.write_bytes(data + OURS.encode())
    code, _, err = dispatch("plugin", "cleanup")
    assert (code, "config.toml is not valid TOML" in err) == (1, True)
    assert config.read_bytes() == data + OURS.encode()


def test_a_cache_that_holds_something_stays(dispatch, config):
    kept = config.parent / "plugins/cache/clivet/other"
    kept.mkdir(parents=True)
    dispatch("plugin", "cleanup")
    assert kept.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes are POSIX matters")
def test_a_linked_config_stays_a_link_and_keeps_its_mode(dispatch, home, config):
    target = home / "dotfiles.toml"
    target.write_text(TOP + OURS, "utf-8")
    target.chmod(0o640)
    config.symlink_to(target)
    dispatch("plugin", "cleanup")
    assert config.is_symlink()
    assert (target.read_text("utf-8"), target.stat().st_mode & 0o777) == (TOP, 0o640)
