"""Make what a submission wrote or displayed safe to open in Formgrader and in feedback."""

from __future__ import annotations

import base64
import re
from html.parser import HTMLParser
from typing import TYPE_CHECKING, Any

from graphgrade.files.html import TAGS, clean_html

if TYPE_CHECKING:
    from nbformat import NotebookNode

PICTURES = {"image/png", "image/jpeg", "image/gif"}
BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")
# A tag so plainly written that every parser reads it the same way.
PLAIN_TAG = re.compile(
    r"""</?([a-z][a-z0-9]*)((?:\s+[a-z-]+(?:="[^"<>]*"|='[^'<>]*'|=[\w%#.]+)?)*)\s*/?>""",
    re.IGNORECASE | re.ASCII,
)
CODE_OR_MATHS = re.compile(
    r"(```.*?```|~~~.*?~~~|`[^`\n]+`|\$\$.+?\$\$|\$[^$]+\$"
    r"|\\begin\{[a-z*]+\}.*?\\end\{[a-z*]+\})",
    re.DOTALL,
)
# MathJax turns these into links and attributes in the browser, after any cleaning.
ACTIVE_TEX = re.compile(r"\\(href|style|cssId|require)(?![A-Za-z])")


def html(markup: str) -> str:
    return clean_html(ACTIVE_TEX.sub(r"\\text", markup))


def markdown(source: str) -> str:
    """Markdown as written if it renders harmlessly; if not, with its HTML shown as text."""
    source = ACTIVE_TEX.sub(r"\\text", source)
    if _renders_harmlessly(source):
        return source
    parts = CODE_OR_MATHS.split(source)
    parts[::2] = [re.sub(r"<(?=[A-Za-z/!?])", "&lt;", prose) for prose in parts[::2]]
    if _renders_harmlessly(escaped := "".join(parts)):
        return escaped
    fence = "`" * max(3, max(map(len, re.findall("`+", source)), default=0) + 1)
    fenced = f"{fence}\n{source}\n{fence}"
    return fenced if _renders_harmlessly(fenced) else re.sub(r"[<\[`]", " ", source)


def _renders_harmlessly(source: str) -> bool:
    """Judge the HTML that Formgrader's own renderer makes, where maths and code are escaped."""
    if not re.search(r"<|\]\(|\]:|```|~~~", source):
        return True
    from nbconvert.filters.markdown_mistune import markdown2html_mistune

    try:
        page = markdown2html_mistune(source.replace("attachment:", "./"))
    except Exception:  # what cannot be rendered here would break the marker's page too
        return False
    # The renderer gives each heading an id, and a link to it.
    page = re.sub(r'<(h[1-6]) id="[^"<>]*">', r"<\1>", page)
    tags = {match.groups() for match in PLAIN_TAG.finditer(page)}
    return "<" not in PLAIN_TAG.sub("", page) and all(
        name.lower() in TAGS
        and _attributes(f"<span{attributes}>") == _attributes(html(f"<span{attributes}>"))
        for name, attributes in tags
    )


def _attributes(tag: str) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            found.extend((name, re.sub(r"[\s;]", "", value or "")) for name, value in attrs)

    Reader().feed(tag)
    return found


def sanitise_text(notebook: NotebookNode, solved: NotebookNode) -> None:
    """Clean, in place, every part of a notebook that a page shows, apart from its outputs."""
    given = {(cell.cell_type, cell.source) for cell in solved.cells}
    for key in ("widgets", "title"):
        notebook.metadata.pop(key, None)
    for cell in notebook.cells:
        if (cell.cell_type, cell.source) not in given:
            if cell.cell_type == "markdown":
                cell.source = markdown(_without_lost_pictures(cell))
            elif cell.cell_type == "raw" and "<" in cell.source:  # exported as it stands
                cell.source = html(cell.source)
        if isinstance(tags := cell.metadata.get("tags"), list):
            cell.metadata.tags = [tag for tag in tags if re.fullmatch(r"[\w .:-]+", str(tag))]
        for name, bundle in list(cell.get("attachments", {}).items()):
            cell.attachments[name] = {
                mime: content
                for mime, content in bundle.items()
                if re.fullmatch(r"image/[\w+.-]+", mime) and BASE64.fullmatch(str(content))
            } or {"image/png": ""}


def _without_lost_pictures(cell: NotebookNode) -> str:
    """A picture whose attachment is gone, as after pasting text, would stop the whole export."""
    attached = tuple(cell.get("attachments", {}))
    return re.sub(
        r"""(?<=[("'=])attachment:""",
        lambda match: match[0] if cell.source.startswith(attached, match.end()) else "",
        cell.source,
    )


def outputs(reported: list[Any], execution_count: int | None) -> list[dict[str, Any]]:
    """Rebuild a kernel's outputs from their harmless parts. Nothing in them is trusted."""
    rebuilt = []
    for output in reported:
        match output:
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": text}:
                rebuilt.append({"output_type": "stream", "name": name, "text": _text(text)})
            case {"output_type": "error", "ename": name, "evalue": message, "traceback": [*lines]}:
                rebuilt.append(error_output(name, message, lines))
            case {
                "output_type": "display_data" | "execute_result" as kind,
                "data": {**data},
                "metadata": {**metadata},
            }:
                item = {"output_type": kind, "data": _bundle(data), "metadata": _sizes(metadata)}
                if kind == "execute_result":
                    item["execution_count"] = execution_count
                rebuilt.append(item)
    return rebuilt


def error_output(name: Any, message: Any, lines: list[Any]) -> dict[str, Any]:
    """An error, in nbformat's shape."""
    traceback = [_text(line) for line in lines]
    return {
        "output_type": "error",
        "ename": _text(name),
        "evalue": _text(message),
        "traceback": traceback,
    }


def _text(value: Any) -> str:
    """Text that can be saved, which one with half a surrogate pair cannot."""
    return str(value).encode(errors="replace").decode()


def _bundle(data: dict[Any, Any]) -> dict[str, str]:
    bundle = {"text/plain": ""}
    for mime, content in data.items():
        text = _text(content)
        if mime == "text/plain" or (mime in PICTURES and BASE64.fullmatch(text)):
            bundle[mime] = text
        elif mime == "text/html":
            bundle[mime] = html(text)
        elif mime == "text/markdown":
            bundle[mime] = markdown(text)
        elif mime == "text/latex":
            bundle[mime] = ACTIVE_TEX.sub(r"\\text", text).replace("<", r"\lt ")
        elif mime == "image/svg+xml" and "text/html" not in data:
            # A browser runs nothing in a drawing that it loads as an image.
            encoded = base64.b64encode(text.encode()).decode()
            bundle["text/html"] = f'<img src="data:image/svg+xml;base64,{encoded}">'
    return bundle


def _sizes(metadata: dict[Any, Any]) -> dict[str, dict[str, int]]:
    return {
        mime: {side: about[side] for side in ("width", "height") if type(about.get(side)) is int}
        for mime, about in metadata.items()
        if mime in PICTURES and isinstance(about, dict)
    }
