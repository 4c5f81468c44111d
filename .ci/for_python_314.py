"""Adapts a copy of the source to Python 3.14, the newest that the Wine run can get.

Usage: for_python_314.py FOLDER. Each lazy import moves into the functions that use it, and
unpacking in a comprehension becomes one more loop.
"""

import ast
import sys
from pathlib import Path


def names(nodes: list[ast.stmt], context: type[ast.expr_context]) -> set[str]:
    found = (inner for node in nodes for inner in ast.walk(node))
    return {node.id for node in found if isinstance(node, ast.Name) and type(node.ctx) is context}


class Adapter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.lazy: dict[str, ast.stmt] = {}
        self.used_at_top: set[str] = set()
        self.moved: set[str] = set()

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        if not node.is_lazy:
            return [node]
        singles = {
            alias.asname or alias.name.partition(".")[0]: node.__replace__(names=[alias], is_lazy=0)
            for alias in node.names
        }
        self.lazy |= singles
        return list(singles.values())

    visit_ImportFrom = visit_Import

    def visit_Name(self, node: ast.Name) -> ast.Name:
        self.used_at_top.add(node.id)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        for early in filter(
            None, (*node.decorator_list, *node.args.defaults, *node.args.kw_defaults)
        ):
            self.visit(early)
        local = names(node.body, ast.Store) | {
            each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)
        }
        self.moved |= names([node], ast.Load)
        needed = sorted((names(node.body, ast.Load) - local) & self.lazy.keys())
        start = 1 if ast.get_docstring(node) else 0
        # The function may use it only on another system.
        absent = [ast.ExceptHandler(ast.Name("ModuleNotFoundError"), body=[ast.Pass()])]
        node.body[start:start] = [ast.Try([self.lazy[name]], absent) for name in needed]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef


def add_loop(node: ast.AST) -> None:
    match node:
        case ast.DictComp(key=mapping, value=None):
            node.key, node.value = ast.Name("key_"), ast.Name("value_")
            target, items = "key_, value_", ast.Call(ast.Attribute(mapping, "items"))
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() if type(node.elt) is ast.Starred:
            target, items, node.elt = "item_", node.elt.value, ast.Name("item_")
        case _:
            return
    node.generators.append(ast.comprehension(ast.Name(target), items, [], 0))


def adapt(source: str) -> str:
    adapter = Adapter()
    tree = adapter.visit(ast.parse(source))
    dropped = [
        adapter.lazy[name] for name in adapter.lazy.keys() & adapter.moved - adapter.used_at_top
    ]
    for node in (tree, *(each for each in tree.body if isinstance(each, ast.If))):
        for block in filter(None, (node.body, getattr(node, "orelse", None))):
            block[:] = [each for each in block if each not in dropped] or [ast.Pass()]
    for node in list(ast.walk(tree)):
        add_loop(node)
    return ast.unparse(tree)


folder = Path(sys.argv[1])
for path in folder.rglob("*.py"):
    path.write_text(adapt(path.read_text("utf-8")), "utf-8")
project = folder / "pyproject.toml"
project.write_text(project.read_text("utf-8").replace('">=3.15"', '">=3.14"'), "utf-8")
