"""What a probe's source says: the checks that it makes, and a digest of the code that it runs."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from clivet.claims.claim import WORDING

_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class _Statement:
    """One at the top of a module."""

    text: str
    binds: frozenset[str]
    """Empty if it has an effect even where nothing names it."""
    uses: frozenset[str]
    imports: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Module:
    statements: list[_Statement]
    check_ids: set[str]
    computes_ids: bool


def digest(path: Path, name: str, fixture_files: Iterable[Path] = ()) -> str:
    """Covers the function `name`, what it uses of its module, and the modules beside it."""
    run = _reached(read(path), name)
    files = [*fixture_files, *(file for statement in run for file in statement.imports)]
    others: dict[Path, list[_Statement]] = {}
    for file in files:
        if file != path and file not in others:
            others[file] = read(file).statements
            files += [inner for statement in others[file] for inner in statement.imports]
    texts = [[statement.text for statement in module] for module in (run, *others.values())]
    return hashlib.sha256(json.dumps([texts[0], sorted(texts[1:])]).encode()).hexdigest()[:16]


def read(path: Path) -> Module:
    return _parse(path, path.read_bytes())


@lru_cache(maxsize=16)
def _parse(path: Path, source: bytes) -> Module:
    tree = ast.parse(source)
    ids: list[ast.expr] = []
    for node in ast.walk(tree):
        _drop_wording(node)
        if isinstance(node, ast.Call):
            if _is_check(node.func):
                ids += node.args[:1] or [node]
            elif any(map(_is_check, [*node.args, *(each.value for each in node.keywords)])):
                ids.append(node)  # A helper, perhaps in another module, makes checks of its own.
    return Module(
        [statement for node in tree.body for statement in _statements(node, path.parent)],
        {str(each.value) for each in ids if isinstance(each, ast.Constant)},
        any(not isinstance(each, ast.Constant) for each in ids),
    )


def _is_check(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "check"


def _drop_wording(node: ast.AST) -> None:
    if isinstance(node, ast.Module | ast.ClassDef | _Function) and ast.get_docstring(node):
        del node.body[0]
    for call in node.decorator_list if isinstance(node, ast.ClassDef | _Function) else ():
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "claim":
            call.args = []
            kept = (keyword for keyword in call.keywords if keyword.arg not in WORDING)
            call.keywords = sorted(kept, key=lambda keyword: keyword.arg or "")


def _statements(node: ast.stmt, folder: Path) -> Iterator[_Statement]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:  # One each, so that an import for one probe leaves the rest alone.
            level, dotted = _origin(node, alias)
            name = alias.asname or alias.name.partition(".")[0]
            text = json.dumps([level, dotted, name]) if not _is_ours(dotted) else alias.name
            binds = frozenset({name} - {"*"})
            yield _Statement(text, binds, frozenset(), (*_beside(folder, level, dotted),))
        return
    uses, imports = set(), []
    for inner in ast.walk(node):
        match inner:  # A fixture is named by a parameter, or in a string.
            case ast.Name(id=name) | ast.arg(arg=name) | ast.Constant(value=str(name)):
                uses.add(name)
            case ast.Import() | ast.ImportFrom():
                imports += [f for a in inner.names for f in _beside(folder, *_origin(inner, a))]
    yield _Statement(json.dumps(_plain(node)), _binds(node), frozenset(uses), tuple(imports))


def _binds(node: ast.stmt) -> frozenset[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            # A fixture with options may be used unasked, or under another name.
            calls = [each for each in node.decorator_list if isinstance(each, ast.Call)]
            if not any(ast.unparse(call.func).endswith("fixture") for call in calls):
                return frozenset({node.name})
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return frozenset({name} - {"pytestmark"})
    return frozenset()


def _reached(module: Module, name: str) -> list[_Statement]:
    names = {name}
    if not any(name in statement.binds for statement in module.statements):
        return module.statements
    while True:
        found = [each for each in module.statements if not each.binds or each.binds & names]
        if (more := names.union(*(each.uses for each in found))) == names:
            return found
        names = more


def _origin(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[int, list[str]]:
    if isinstance(node, ast.Import):
        return 0, alias.name.split(".")
    return node.level, [*(node.module.split(".") if node.module else ()), alias.name]


def _is_ours(dotted: list[str]) -> bool:
    """A record names clivet's version, and where clivet lies differs by how it was installed."""
    return dotted[0].partition("_")[0] == "clivet"


def _beside(folder: Path, level: int, dotted: list[str]) -> Iterator[Path]:
    """The files of an import, if they are in the probe's folder or a package that holds it."""
    above = [folder, *folder.parents]
    if level:
        bases = above[level - 1 : level]
    else:
        packages = [each.parent for each in above if each.name == dotted[0]]
        bases = [] if _is_ours(dotted) else [folder, *packages[:1]]
    for base in bases:
        for count in range(1, len(dotted) + 1):
            stem = base.joinpath(*dotted[:count])
            yield from filter(Path.is_file, (Path(f"{stem}.py"), stem / "__init__.py"))


def _plain(node: object) -> object:
    """A tree in a form that every Python agrees on, which neither `unparse` nor `dump` gives."""
    match node:
        case list():
            return [_plain(item) for item in node]
        case ast.Constant():
            return ascii(node.value)
        case ast.JoinedStr():
            parts = (part for part in node.values if getattr(part, "value", None) != "")
            return ["f", *map(_plain, parts)]
        case ast.AST():  # Newer versions add fields, which older code leaves empty.
            fields = {name: _plain(value) for name, value in ast.iter_fields(node) if value}
            return [type(node).__name__, sorted(fields.items())]
    return node
