"""Commands that only read still keep caches, unless they are told not to."""

import os

PATIENCE = 60


def test_git_leaves_the_index_alone_and_keeps_the_callers_settings(make_lab):
    lab = make_lab("claude")  # Codex has a sandbox, and the read tier of Grok runs no git.
    touched = lab.write("touched", "same\n")
    lab.write("edited", "old\n")
    lab.run("git", "add", ".", check=True)
    lab.write("edited", "newer\n")
    os.utime(touched, (1, 1))
    index = lab.path(".git/index").read_bytes()
    lab.env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "diff.noprefix"}
    lab.env["GIT_CONFIG_VALUE_0"] = "true"
    client = lab.start_daemon()
    id = client.spawn("claude", "Please run `git status --short; git diff`.", tier="read")["id"]
    client.settle(id, PATIENCE)
    assert "+++ edited" in client.result(id)["body"]
    assert lab.path(".git/index").read_bytes() == index
