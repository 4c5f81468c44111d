"""A Jinja environment in which no template can take much time or memory."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextvars import ContextVar
from types import GeneratorType
from typing import Any

from jinja2 import TemplateError, Undefined, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

MAX_STEPS = 300_000
MAX_CHARACTERS = 1 << 26
"""In all the values that one template makes on its way."""
_MAX_BITS = 1 << 14

# Their results can be as large as the product of two of their arguments.
_GROWERS = frozenset({
    "batch", "center", "expandtabs", "indent", "join", "ljust", "lipsum", "replace", "rjust",
    "round", "slice", "to_bytes", "tojson", "translate", "urlize", "wordwrap", "zfill",
})  # fmt: skip
_LAZY = (GeneratorType, map)
_FORMATS = frozenset({"format", "format_map"})
_FIELD = re.compile(r"%(?:\([^()]*\))?[-+ #]*[\d.*]*|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}")


class _Budget:
    def __init__(self) -> None:
        self._steps, self._characters = MAX_STEPS, MAX_CHARACTERS

    def spend(self, steps: int = 1, characters: int = 0) -> None:
        self._steps -= steps
        self._characters -= characters
        if self._steps < 0:
            raise TemplateError(f"it takes more than {MAX_STEPS:,} steps")
        self.afford(0)

    def afford(self, characters: int) -> None:
        if characters > self._characters:
            raise TemplateError(f"it makes more than {MAX_CHARACTERS >> 20} MiB of text")

    def weigh(self, value: Any) -> int:
        """About how long it is as text. A list can hold another many times over."""
        if isinstance(value, str | bytes):
            return len(value)
        if isinstance(value, Mapping):
            value = [*value, *value.values()]
        if isinstance(value, range):
            return len(value)
        if not isinstance(value, list | tuple):
            return 1
        self.spend(1 + len(value) // 8)
        return sum(map(self.weigh, value)) + len(value)


_BUDGET: ContextVar[_Budget] = ContextVar("budget")


def _counted(value: Any) -> Any:
    budget = _BUDGET.get()
    budget.spend(1, budget.weigh(value))
    return _each_counted(value) if isinstance(value, _LAZY) else value


def _each_counted(items: Iterable[Any]) -> Iterator[Any]:
    return map(_counted, items)


def _foresee(name: str, arguments: list[Any]) -> None:
    """Refuse a call that could pass the limit all at once."""
    budget = _BUDGET.get()
    if name in _GROWERS:
        amounts = sorted([1, 1, *(_amount(budget, each) for each in arguments)])
        budget.afford(amounts[-1] * amounts[-2])
    elif name in _FORMATS:
        form = next((each for each in arguments if isinstance(each, str)), "")
        values = [each for each in arguments if each is not form]
        for field in _FIELD.findall(form):
            widths = [int(digits[:12]) for digits in re.findall(r"\d+", field)]
            if "*" in field or "{" in field[1:]:
                widths += _numbers(values)
            budget.spend(1, budget.weigh(values) + sum(widths))


def _amount(budget: _Budget, value: Any) -> int:
    return abs(value) if isinstance(value, int) else budget.weigh(value)


def _numbers(value: Any) -> list[int]:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [number for item in items for number in _numbers(item)]
    return [int(str(value)[:12])] if str(value).lstrip("-").isdecimal() else []


def _bounded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        given = [list(each) if isinstance(each, _LAZY) else each for each in arguments]
        _foresee(name, [*given, *options.values()])
        return _counted(function(*given, **options))

    return call


class _Counting(NodeTransformer):
    """Has each loop, and each expression that makes or reads a value, draw on the budget."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = self._through("each_counted", node.iter)
        return node

    def _count(self, node: nodes.Expr) -> nodes.Node:
        if getattr(node, "ctx", "load") != "load":
            return node
        return self._through("counted", self.generic_visit(node))

    visit_Name = visit_Const = visit_TemplateData = visit_Getattr = visit_Getitem = _count
    visit_Concat = visit_List = visit_Tuple = visit_Dict = _count

    def _through(self, name: str, node: nodes.Node) -> nodes.Filter:
        return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


class BoundedEnvironment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self, **options: Any) -> None:
        super().__init__(optimized=False, **options)
        self.filters = {name: _bounded(name, each) for name, each in self.filters.items()}
        self.filters |= {"counted": _counted, "each_counted": _each_counted}
        self.globals["lipsum"] = _bounded("lipsum", self.globals["lipsum"])  # type: ignore[arg-type]

    def text(self, source: str) -> Callable[[Mapping[str, Any]], str]:
        return functools.partial(_within_budget, self._template(source).render)

    def value(self, expression: str) -> Callable[[Mapping[str, Any]], Any]:
        template = self._template(f"{{% set result = {expression} %}}")
        return lambda names: vars(_within_budget(template.make_module, dict(names)))["result"]

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        given = [list(each) if isinstance(each, _LAZY) else each for each in arguments]
        if not isinstance(function, Undefined):
            owner = getattr(getattr(function, "__wrapped__", function), "__self__", None)
            named = [value for key, value in options.items() if not key.startswith("_")]
            _foresee(getattr(function, "__name__", ""), [owner, *given, *named])
        return _counted(super().call(context, function, *given, **options))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        budget = _BUDGET.get()
        if isinstance(left, int) and isinstance(right, int):
            times = right if operator == "**" and abs(left) > 1 else 1
            if left.bit_length() * times + right.bit_length() > _MAX_BITS:
                raise TemplateError(f"it makes a number of more than {_MAX_BITS:,} bits")
        elif operator == "*" and (isinstance(left, Sized) or isinstance(right, Sized)):
            budget.afford(_amount(budget, left) * _amount(budget, right))
        elif operator == "%":
            _foresee("format", [left, right])
        return _counted(super().call_binop(context, operator, left, right))

    def _template(self, source: str) -> Any:
        tree = _Counting().visit(self.parse(source))
        return _within_budget(self.from_string, tree.set_environment(self))


def _within_budget[T](work: Callable[[Any], T], argument: Any) -> T:
    with _BUDGET.set(_Budget()):
        return work(argument)
