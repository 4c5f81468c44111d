"""Draws reports and diffs with Jinja templates, which a user's own can replace."""

import re
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from clivet_reports.errors import ReportError
from clivet_reports.text import printable

_BUILT_IN = Path(__file__).with_name("templates")
_MARKS = {"holds": "✓", "fails": "✗", "flaky": "~", "unproven": "?", "error": "!", "not-run": "·"}
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\u200b": "&#8203;"})
# An underscore inside a word cannot start emphasis.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub finds mentions, issues, addresses and emoji after rendering, so no escape stops it.
_GITHUB_SYNTAX = re.compile(r"(?i)(?<![a-z\d])@(?=\w)|(#|\bGH-)(?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.)")


def render(template: str, overrides: Path | None = None, **values: object) -> str:
    """Every value that a Markdown, HTML, SVG or text template prints is escaped for that format."""
    suffix = Path(template).suffix
    built_in = jinja2.FileSystemLoader(_BUILT_IN)
    loaders = [built_in, jinja2.PrefixLoader({"clivet": built_in})]
    if overrides:
        loaders.insert(0, jinja2.FileSystemLoader(overrides, encoding="utf-8-sig"))
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=suffix in (".html", ".svg"),
        finalize={".md": _markdown_text, ".txt": _terminal_text, ".svg": _terminal_text}.get(
            suffix
        ),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["script_data"] = _script_data
    environment.filters["one_module"] = _one_module
    try:
        return environment.get_template(f"{template}.j2").render(marks=_MARKS, **values)
    except jinja2.TemplateSyntaxError as error:
        raise ReportError(f"{error.filename}:{error.lineno}: {error.message}") from error
    except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise ReportError(f"template {template}.j2: {error}") from error


def as_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=1).decode("utf-8") + "\n"


def _terminal_text(value: object) -> str:
    return printable(str(value))


def _markdown_text(value: object) -> str:
    if isinstance(value, Markup):
        return value
    text = _GITHUB_SYNTAX.sub("\\g<0>\u200b", printable(str(value)))
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text).translate(_ENTITIES)


def _one_module(scripts: str) -> Markup:
    """The page loads nothing, so its modules are joined and need not import each other."""
    return Markup(re.sub(r'(?m)^import \{[^}]*\} from "\./\w+\.js";\n|^export ', "", scripts))


def _script_data(value: object) -> Markup:
    """JSON that cannot close the script element around it."""
    return Markup(msgspec.json.encode(value).replace(b"<", b"\\u003c").decode("utf-8"))
