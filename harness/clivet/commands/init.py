"""`clivet init`: writes a first scenario, and workflows for pull requests and for each night."""

import argparse
import json
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import urlsplit

from clivet.errors import UsageError
from clivet_reports.files import replace_file

_ASK_THE_REPOSITORY = "${{ vars.CLIVET_SOURCE }}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the project (default: here)",
    )
    parser.add_argument(
        "--source",
        metavar="REQUIREMENT",
        help="what the workflows give pip to install clivet (default: the URL it came from)",
    )


def run(args: argparse.Namespace) -> int:
    if args.folder.is_file():
        raise UsageError(f"{args.folder} is a file; name the project's folder")
    source = args.source or _own_source()
    files = {
        "scenarios/first.yaml": _starter("first.yaml"),
        ".github/workflows/clivet.yml": pull_request_workflow(source or _ASK_THE_REPOSITORY),
        ".github/workflows/nightly-clivet.yml": workflow(source or _ASK_THE_REPOSITORY, "."),
    }
    for name, text in files.items():
        path = args.folder / name
        if path.exists():
            print(f"kept {path}, which is already there")
        else:
            replace_file(path, text.encode("utf-8"))
            print(f"wrote {path}")
    if not source:
        print("For the workflows, set the repository variable CLIVET_SOURCE to git+URL-OF-CLIVET.")
    print(
        "The nightly page shows reports/evidence; `--evidence reports/evidence` adds a run to it."
    )
    print("Next: clivet run scenarios")
    return 0


def workflow(source: str, paths: str) -> str:
    text = _starter("nightly.yml.in")
    return text.replace("@PATHS@", json.dumps(paths)).replace("@SOURCE@", json.dumps(source))


def pull_request_workflow(source: str) -> str:
    return _starter("pull-request.yml.in").replace("@SOURCE@", json.dumps(source))


def _starter(name: str) -> str:
    return (resources.files("clivet") / "starter" / name).read_text(encoding="utf-8")


def _own_source() -> str | None:
    """The git commit that this clivet was installed from, if another machine could reach it."""
    origin = json.loads(metadata.distribution("clivet").read_text("direct_url.json") or "{}")
    url = urlsplit(origin.get("url", ""))
    if url.scheme != "https" or origin.get("vcs_info", {}).get("vcs") != "git":
        return None
    host = url.netloc.rpartition("@")[2]  # A token in the URL must not reach the workflow.
    return f"git+https://{host}{url.path}@{origin['vcs_info']['commit_id']}"
