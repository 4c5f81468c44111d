"""Decides what is mounted where. Does no I/O: every path that it is given is already resolved."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from clivet_runtime.errors import DispatchError

SECRETS = (
    ".aws",
    ".azure",
    ".cargo/credentials.toml",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".config/google-chrome",
    ".config/chromium",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".mozilla",
    ".netrc",
    ".npmrc",
    ".password-store",
    ".pgpass",
    ".pypirc",
    ".ssh",
)
"""Masked in every home."""

SCRATCH = ("/tmp", "/var/tmp", "/run")
"""Empty and private. They hold the sockets of programs that run commands: tmux, systemd, Docker."""


@dataclass(frozen=True)
class Layer:
    """A folder that is copy-on-write. What is written there goes to `store`."""

    path: Path
    store: Path

    @property
    def upper(self) -> Path:
        return self.store / "upper"


@dataclass(frozen=True)
class Plan:
    whiteouts: dict[Layer, list[Path]]
    """For each layer, the paths below it that seem not to exist, whatever happens outside."""
    mounts: list[tuple[Path, list[str]]]
    """Each mount point, outermost first, with bubblewrap's options for it."""


def layers(store: Path, project: Path, home: Path, state: Path) -> list[Layer]:
    """The project's layer first. A folder that an earlier layer covers gets none of its own."""
    if project == project.parent:
        raise DispatchError("the sandbox cannot take / as its project; name a folder with --cwd")
    found: list[Layer] = []
    for name, path in (("project", project), ("home", home), ("agent", state)):
        if holder(found, path) is None and path != path.parent:
            found.append(Layer(path, store / name))
    return found


def holder(among: Iterable[Layer], path: Path) -> Layer | None:
    """The layer that receives a write to `path`."""
    covering = (layer for layer in among if path.is_relative_to(layer.path))
    return max(covering, key=lambda layer: len(layer.path.parts), default=None)


def plan(
    *,
    overlays: Sequence[Layer] = (),
    writable: Sequence[Path] = (),
    readable: Sequence[Path] = (),
    programs: Sequence[Path] = (),
    links: Mapping[Path, str] | None = None,
    scratch: Sequence[Path] = (),
    masks: Sequence[Path],
    is_folder: Callable[[Path], bool | None],
) -> Plan:
    """Lay out a read-only root with these exceptions. `is_folder` gives None for a missing path.

    `readable` paths are bound past any overlay, as a socket or FIFO must be. `programs` are bound
    only where a mask would hide them, and so are the `links` that lead to them made again.
    `scratch` folders are masked, but still there.
    """
    binds = {path: ["--ro-bind", str(path)] for path in readable}
    binds |= {path: ["--bind", str(path)] for path in writable}
    binds |= {layer.path: ["--bind", str(layer.store / "merged")] for layer in overlays}
    hiding = {*masks, *scratch} - set(binds)

    def hidden(path: Path) -> bool:
        return next((up in hiding for up in path.parents if up in hiding or up in binds), False)

    for path in sorted(set(programs) - hiding):
        if hidden(path):
            binds.setdefault(path, ["--ro-bind", str(path)])

    mounts = {path: ["--symlink", to] for path, to in (links or {}).items() if hidden(path)} | binds
    whiteouts: dict[Layer, set[Path]] = {layer: set() for layer in overlays}
    for mask in hiding:
        if hidden(mask) and mask not in scratch:
            continue
        around = next((up for up in mask.parents if up in binds), None)
        layer = next((layer for layer in overlays if layer.path == around), None)
        if mask in scratch or any(path.is_relative_to(mask) for path in (*binds, *scratch)):
            mounts[mask] = ["--perms", "0700", "--tmpfs"]
        elif layer is not None:
            # Nothing can be put below a parent that is not there, so the parent is masked.
            gap = next((up for up in reversed(mask.parents) if not is_folder(up)), mask)
            whiteouts[layer].add(gap.relative_to(layer.path))
        elif (folder := is_folder(mask)) is not None:
            mounts[mask] = ["--tmpfs"] if folder else ["--ro-bind", "/dev/null"]
    return Plan(
        {layer: sorted(paths) for layer, paths in whiteouts.items()}, sorted(mounts.items())
    )


def options(laid_out: Plan, cwd: Path, *, as_root: bool) -> list[str]:
    """bubblewrap's options. The network is left alone, since the CLI has to reach its model."""
    return [
        *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
        *("--unshare-pid", "--unshare-ipc", "--die-with-parent"),
        *("--cap-drop", "ALL"),  # Or root could unmount a mask.
        # Linux asks for this before it lets root into a user namespace, as Codex's sandbox is.
        *(("--cap-add", "CAP_SETFCAP") if as_root else ()),
        *(word for path, how in laid_out.mounts for word in (*how, str(path))),
        *("--chdir", str(cwd)),
    ]
