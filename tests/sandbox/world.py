"""A made-up home with a project in it, and a shell that runs in its sandbox."""

import os
import subprocess

from clivet_runtime.sandbox import Sandbox

PATH = os.environ.get("PATH", os.defpath)
IDENTITY = {
    f"GIT_{role}_{part}": "a@example.com"
    for role in ("AUTHOR", "COMMITTER")
    for part in ("NAME", "EMAIL")
}


class World:
    def __init__(self, root):
        self.root = root
        self.home = root / "home, with: marks"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        self.env = {"HOME": str(self.home), "PATH": PATH, **IDENTITY}
        self.box = Sandbox(self.home / ".dispatch/tasks/t1/sandbox")

    def start(self, script, cli="claude", **options):
        argv = ["/bin/sh", "-ec", script]
        return self.box.prepare(cli, argv, cwd=self.project, env=self.env, **options)

    def run(self, script, **options):
        argv = self.start(script, **options)
        done = subprocess.run(argv, env=self.env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def outside(self, script):
        argv = ["/bin/sh", "-ec", script]
        done = subprocess.run(argv, cwd=self.project, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, files):
        write(self.project, files)
        self.outside("git init -qb main --template=; git add -A; git commit -qm first")

    def changed(self):
        return {change.path: change.action for change in self.box.changes().changes}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def snapshot(folder, but=()):
    """Each path's mode, and its content or target."""

    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {
        str(path.relative_to(folder)): (path.lstat().st_mode, content(path))
        for path in folder.rglob("*")
        if path.relative_to(folder).parts[0] not in but
    }
