"""The cache, against an npm that serves small tarballs from a folder."""

import io
import json
import os
import sys
import sysconfig
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from clivet import builds
from clivet.builds import hashes
from clivet.errors import ClivetError, UsageError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in npm is a script")

NPM = """\
import json, pathlib, shutil, sys
here = pathlib.Path(__file__).parent
command, spec, *rest = sys.argv[1:]
with open(here / "calls", "a") as calls:
    print(command, spec, file=calls)
if command == "view":
    print(json.dumps(json.loads((here / "view.json").read_text())[rest[0]]))
elif (tarball := here / (spec.rpartition("@")[2] + ".tgz")).exists():
    shutil.copy(tarball, rest[rest.index("--pack-destination") + 1])
else:
    sys.exit("npm error code E404")
"""


class Registry:
    def __init__(self, folder):
        self.folder = folder
        (folder / "npm").write_text(f"#!{sys.executable} -IS\n{NPM}")
        (folder / "npm").chmod(0o755)
        (folder / "calls").touch()
        versions = ["1.10.0", "1.2.0", "1.9.0", "1.9.0-linux-x64", "2.0.0-alpha.1"]
        view = {"versions": versions, "dist-tags.latest": "1.10.0"}
        (folder / "view.json").write_text(json.dumps(view))

    def publish(self, version, name="package/claude"):
        with tarfile.open(self.folder / f"{version}.tgz", "w:gz") as archive:
            for each in (name, "package/helper"):
                member = tarfile.TarInfo(each)
                member.size, member.mode = 1000, 0o755
                archive.addfile(member, io.BytesIO(b"x" * 1000))

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()


@pytest.fixture
def registry(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("CLIVET_CACHE", str(tmp_path / "cache"))
    builds.published.cache_clear()
    yield Registry(tmp_path / "bin")
    builds.published.cache_clear()


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        ("claude@1.2.0", ["1.2.0"]),
        (" Claude@v1.2.0 ", ["1.2.0"]),
        ("claude@LATEST", ["1.10.0"]),
        ("claude@1.3.0..latest", ["1.9.0", "1.10.0"]),
    ],
)
def test_specs(registry, text, versions):
    assert [spec.version for spec in builds.resolve(text)] == versions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gemini", "use one of claude, codex, grok"),
        ("claude@2.1", "not a version"),
        ("claude@../../x", "not a version"),
        ("claude@1.9.0..1.2.0", "older version first"),
        ("claude=/no/such/file", "there is no file"),
    ],
)
def test_bad_specs_name_the_fix(registry, text, message):
    with pytest.raises(UsageError, match=message):
        builds.resolve(text)


def test_racing_fetches_download_once_and_a_warm_cache_needs_no_npm(registry):
    registry.publish("1.2.0")
    with ThreadPoolExecutor(4) as pool:
        [build] = set(pool.map(builds.fetch, ["claude@1.2.0"] * 4))
    assert build.executable.read_bytes() == b"x" * 1000
    assert len(registry.calls) == 1
    (registry.folder / "npm").unlink()
    assert builds.fetch("claude@1.2.0") == build
    with pytest.raises(ClivetError, match=r"Install Node\.js"):
        builds.fetch("claude@1.9.0")


@pytest.mark.parametrize("versions", [["1.2.0", "1.10.0"], [["1.2.0", "1.10.0"]]])
def test_npm_12_puts_its_answers_in_a_list(registry, versions):
    view = {"versions": versions, "dist-tags.latest": ["1.10.0"]}
    (registry.folder / "view.json").write_text(json.dumps(view))
    assert [spec.version for spec in builds.resolve("claude@1.0.0..latest")] == ["1.2.0", "1.10.0"]


def test_a_musl_system_gets_the_musl_package_where_there_is_one(registry, monkeypatch):
    plain = builds.platform_tag().removesuffix("-musl")
    monkeypatch.setitem(sysconfig.get_config_vars(), "HOST_GNU_TYPE", "x86_64-pc-linux-musl")
    for cli in ("claude", "codex"):
        with pytest.raises(ClivetError):
            builds.fetch(f"{cli}@1.2.0")
    assert registry.calls == [
        f"pack @anthropic-ai/claude-code-{plain}-musl@1.2.0",
        f"pack @openai/codex@1.2.0-{plain}",
    ]


@pytest.mark.parametrize("name", ["claude", "helper"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"y" * 1000),
        lambda path: path.chmod(0o644),
        lambda path: path.unlink(),
        lambda path: path.with_name("build.json").write_bytes(b'{"exec'),
    ],
    ids=["changed", "mode", "gone", "manifest"],
)
def test_a_damaged_build_is_fetched_again(registry, name, damage):
    registry.publish("1.2.0")
    build = builds.fetch("claude@1.2.0")
    damage(build.folder / name)
    assert not builds.is_cached(builds.parse("claude@1.2.0"))
    assert builds.fetch("claude@1.2.0") == build
    assert (build.folder / name).read_bytes() == b"x" * 1000
    assert len(registry.calls) == 2


def test_a_file_is_read_again_only_once_it_was_touched(tmp_path, monkeypatch):
    file, read, reading = tmp_path / "binary", [], hashes._read
    monkeypatch.setattr(hashes, "_read", lambda path: read.append(path) or reading(path))

    def in_a_new_process():
        hashes._in_memory.clear()
        return hashes.of_file(file, tmp_path / "memory")

    file.write_bytes(b"one")
    monkeypatch.setattr(hashes, "_SETTLE_NS", 10**12)
    assert (in_a_new_process(), len(read)) == (in_a_new_process(), 1)
    assert len(read) == 2  # It is too new for its times to be trusted.
    monkeypatch.setattr(hashes, "_SETTLE_NS", -1)
    before, status = in_a_new_process(), file.stat()
    assert (in_a_new_process(), len(read)) == (before, 3)
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_bytes(b"two")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert in_a_new_process() != before


def test_a_version_that_is_not_published(registry):
    with pytest.raises(ClivetError, match=r"claude 9\.9\.9 is not published.*npm view"):
        builds.fetch("claude@9.9.9")


def test_a_tarball_cannot_write_outside_its_folder(registry, tmp_path):
    registry.publish("1.2.0", name="../../../escaped")
    with pytest.raises(ClivetError, match="could not be unpacked"):
        builds.fetch("claude@1.2.0")
    assert not list(tmp_path.rglob("escaped"))
    assert not builds.is_cached(builds.parse("claude@1.2.0"))


def test_a_full_cache_evicts_only_what_is_not_in_use(registry, monkeypatch):
    monkeypatch.setenv("CLIVET_CACHE_GB", "0")
    for version in ("1.2.0", "1.9.0", "1.10.0"):
        registry.publish(version)
    used = builds.fetch("claude@1.2.0")
    with builds.in_use(used):
        idle = builds.fetch("claude@1.9.0")
        builds.fetch("claude@1.10.0")
        assert used.executable.exists()
        assert not idle.executable.exists()
    with builds.in_use(idle):
        assert idle.executable.exists()
        assert not used.executable.exists()


def test_a_given_binary_reports_its_own_version(pinned):
    fetched = pinned("codex")
    given = builds.fetch(f"codex={fetched.executable}")
    assert (given.version, given.sha256) == (fetched.version, fetched.sha256)


def test_the_cache_stays_put_when_a_projects_fixture_moves_the_home(monkeypatch, tmp_path):
    monkeypatch.delenv("CLIVET_CACHE", raising=False)
    before = builds.cache_directory()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert builds.cache_directory() == before
