"""Markdown, maths and code as safe HTML that needs neither a script nor the network."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

import jinja2
import pygments
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from graphgrade.files.html import clean_html
from graphgrade.files.spreadsheet import format_points

MAX_FORMULA = 5_000
MAX_STYLED = 50_000
"""Characters of one cell above which it is shown as plain text."""

Pictures = Callable[[str], str | None]
"""Gives the data URI for the address of an image, if it is a file that we have."""


def clean(html: str, pictures: Pictures = lambda _: None) -> Markup:
    def embed(attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value.startswith("data:image/") else pictures(unquote(value))
        return value if value.startswith(("http:", "https:")) else None

    return Markup(clean_html(html, maths=True, address=embed))


def markdown(text: str, pictures: Pictures = lambda _: None) -> Markup:
    if len(text) > MAX_STYLED and "data:image/" not in text:
        return Markup("<pre>{}</pre>").format(text)
    html, cleaned = _rendered(text)
    return clean(html, pictures) if "<img" in html.lower() else cleaned


@functools.lru_cache(maxsize=1024)
def _rendered(text: str) -> tuple[str, Markup]:
    """Most cells are the same for the whole class, so each is rendered once."""
    html = _NOTEBOOK_MARKDOWN.render(text)
    return html, clean(html)


@functools.lru_cache(maxsize=1024)
def remark(text: str) -> Markup:
    """A hint or a marker's comment: maths and `code` are set, and HTML stays text."""
    return clean(_REMARK_MARKDOWN.render(text))


@functools.lru_cache(maxsize=1024)
def python(source: str) -> Markup:
    if len(source) > MAX_STYLED:
        return escape(source)
    return Markup(pygments.highlight(source, _LEXER, _FORMATTER))


def _formula(latex: str, options: Mapping[str, Any]) -> str:
    # Macros can expand without end.
    if len(latex) <= MAX_FORMULA and not re.search(r"\\(def|(re)?newcommand|newenv)", latex):
        latex = re.sub(r"\{(aligned|gathered|equation\*?|align)\}", "{align*}", latex)
        latex = re.sub(r"\\[Bb]igg?[lrm]?(?=\\)", "", latex)  # `\bigl\{` would show its backslash.
        try:
            return convert(latex, display="block" if options["display_mode"] else "inline")
        except Exception:  # Each kind of mistake has its own class, with no common base.
            pass
    return Markup("<code>{}</code>").format(latex)


def _parser(**options: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula)
    return parser.use(amsmath_plugin, renderer=lambda tex: _formula(tex, {"display_mode": True}))


_NOTEBOOK_MARKDOWN = _parser(html=True)
_REMARK_MARKDOWN = _parser(html=False, breaks=True).disable("emphasis")  # a*b*c is a product.
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True, style="friendly")

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("graphgrade.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(points=format_points, remark=remark, python=python)
TEMPLATES.globals["code_style"] = Markup("\n".join(_FORMATTER.get_token_style_defs(".code")))
