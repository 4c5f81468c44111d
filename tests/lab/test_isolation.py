"""What the caller has in their environment and home stays out of a run, and stays as it was."""

from pathlib import Path

from clivet import clis
from tests.scenario.project import Project

SECRET = "made-up-secret"
SCENARIO = """
claim: A task can see its own environment.
steps:
  - spawn: {name: child, tier: full, prompt: "Please run `env; cat ~/.profile`."}
  - wait: child
expect:
  - log: {task: child, kind: tool_result, contains: "HOME=", lacks: made-up}
  - request: {task: child, contains: made-up-s, count: 0}
"""
HOME = {
    ".profile": f"export LEAK={SECRET}",
    ".bashrc": f"export LEAK={SECRET}",
    ".claude/CLAUDE.md": SECRET,
    ".claude/settings.json": f'{{"env": {{"LEAK": "{SECRET}"}}}}',
    ".codex/AGENTS.md": SECRET,
    ".codex/auth.json": f'{{"OPENAI_API_KEY": "{SECRET}"}}',
    ".grok/AGENTS.md": SECRET,
    ".dispatch/config.toml": f"{SECRET} = true",
}


def state(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
    }


def test_keys_and_home_reach_neither_a_cli_nor_the_evidence(tmp_path, make_lab, pinned):
    for cli in clis.defaults():
        pinned(cli)
    files = {f"home/{name}": text for name, text in HOME.items()}
    project, labs = Project(tmp_path, {"sees.yaml": SCENARIO, **files}), make_lab().root
    keys = [clis.dialect(cli).key_variable for cli in clis.defaults()]
    project.env |= dict.fromkeys([*keys, "ANTHROPIC_AUTH_TOKEN", "GITHUB_TOKEN"], SECRET)
    project.env["CLIVET_LABS"] = str(labs / "kept")
    project.env["CLAUDE_CONFIG_DIR"] = str(tmp_path / "home/.claude")
    project.env["CODEX_HOME"] = str(tmp_path / "home/.codex")
    project.env["GROK_HOME"] = str(tmp_path / "home/.grok")
    before = state(tmp_path / "home")

    code, output = project.run("clivet", "run", "sees.yaml", "--keep")

    assert code == 0, output
    assert len(list((labs / "kept").iterdir())) == len(project.records()) == 3
    assert state(tmp_path / "home") == before
    left = [path for path in (labs / "kept").rglob("*") if path.is_file() and not path.is_symlink()]
    assert not [path for path in left if SECRET.encode() in path.read_bytes()]
    for record in (tmp_path / ".clivet").rglob("*.json"):
        text = record.read_text(encoding="utf-8")
        for private in (SECRET, tmp_path, labs, Path.home() / ".cache"):
            assert str(private) not in text
