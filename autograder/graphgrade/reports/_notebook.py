"""A graded notebook as its author may see it.

A submission can keep the inputs of a hidden test and print or plot them in any later cell. So
what the grading run put out is shown only up to the first hidden test. After it, a cell shows
the outputs that the student saved in it, which were made without sight of those tests.
"""

import base64
import contextlib
import json
import mimetypes
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode, v4

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.template import Slot, Template
from graphgrade.assignment.verdicts import halves
from graphgrade.files import is_notebook
from graphgrade.reports import _markup

MAX_PRINTED = 10_000
TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


@dataclass(frozen=True)
class RenderedCell:
    name: str | None
    kind: str
    """`text`, `code`, or for a cell with an nbgrader role, `answer` or `test`."""
    html: Markup
    outputs: list[Markup]


def visible_cells(
    graded: Path,
    template: Template,
    notebooks: list[Template],
    saved: Mapping[str, list],
    files: Mapping[str, bytes],
) -> Iterator[RenderedCell]:
    """`saved` has the student's own outputs by cell source; `files` may hold a cell's images."""
    slots = {
        slot.grade_id: (slot, released)
        for slot, released in zip(template.slots, template.released.cells, strict=True)
        if slot.grade_id
    }
    after_hidden_test = not _shows_run(template, notebooks)
    for cell in _cells(graded.read_bytes()):
        name, kind = grade_id(cell), "code" if cell.cell_type == "code" else "text"
        outputs = cell.get("outputs", [])
        if name in slots:
            slot, released = slots[name]
            after_hidden_test |= _is_hidden(slot, released)
            cell = cell if slot.is_answer else released
            kind = "answer" if slot.is_answer else "test" if slot.is_test else kind
        if cell.cell_type != "code":
            html = _markup.markdown(cell.source, partial(_picture, cell, files))
            yield RenderedCell(name, kind, html, [])
        elif cell.source.strip():
            own = [] if kind == "test" else saved.get(cell.source, [])
            outputs = own if own or after_hidden_test else outputs
            html = Markup('<pre class="code">{}</pre>').format(_markup.python(cell.source))
            yield RenderedCell(name, kind, html, list(_shown(outputs)))


def _is_hidden(slot: Slot, released: NotebookNode) -> bool:
    return slot.is_locked and slot.cell.source != released.source


def _shows_run(template: Template, notebooks: list[Template]) -> bool:
    """Not if an earlier notebook could leave it a hidden test, or a run could hold a model."""
    earlier = notebooks[: notebooks.index(template)]
    if any(any(map(_is_hidden, each.slots, each.released.cells)) for each in earlier):
        return False
    tests = (slot.cell.source for each in notebooks for slot in each.slots if slot.is_test)
    return not any(map(halves, tests))


def saved_outputs(files: Mapping[str, bytes]) -> dict[str, list]:
    """By source, the outputs in the notebooks that a student handed in."""
    saved: dict[str, list] = {}
    # The shortest path comes last, so that `hw1.ipynb` wins over its copies.
    for path in sorted(filter(is_notebook, files), key=len, reverse=True):
        with _ignoring_damage():
            saved |= {c.source: list(c.outputs) for c in _cells(files[path]) if c.get("outputs")}
    return saved


def _cells(content: bytes) -> list[NotebookNode]:
    return v4.to_notebook_json(json.loads(content)).cells


def _ignoring_damage() -> contextlib.suppress:
    """Grading has already reported a broken file; a broken output only goes unshown."""
    return contextlib.suppress(AttributeError, LookupError, TypeError, ValueError, RecursionError)


def _shown(outputs: list) -> Iterator[Markup]:
    for output in outputs:
        with _ignoring_damage():
            yield _output(output)


def _output(output: NotebookNode) -> Markup:
    if output.output_type == "stream":
        return _printed(output.text)
    if output.output_type == "error":
        return _printed(f"{output.ename}: {output.evalue}")
    data = output.data
    if image := _image(data):
        return Markup('<img alt="A figure" src="{}">').format(image)
    if "text/html" in data:
        return _markup.clean(data["text/html"])
    if text := data.get("text/markdown") or data.get("text/latex"):
        return _markup.markdown(text)
    return _printed(data["text/plain"])


def _printed(text: str) -> Markup:
    if len(text) > MAX_PRINTED:
        text = f"{text[:MAX_PRINTED]}\n... and {len(text) - MAX_PRINTED:,} more characters"
    # A progress bar redraws its line after each carriage return.
    lines = TERMINAL_CODES.sub("", text).rstrip().split("\n")
    shown = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
    return Markup("<pre>{}</pre>").format(shown)


def _image(bundle: Mapping[str, Any]) -> str | None:
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in bundle:
            return f"data:{kind};base64,{''.join(bundle[kind].split())}"
    # In an <img>, an SVG can run no script.
    svg = bundle.get("image/svg+xml")
    return _data_uri("image/svg+xml", svg.encode(errors="replace")) if svg else None


def _picture(cell: NotebookNode, files: Mapping[str, bytes], address: str) -> str | None:
    if address.startswith("attachment:"):
        return _image(cell.get("attachments", {}).get(address.removeprefix("attachment:"), {}))
    kind = mimetypes.guess_type(address)[0] or ""
    content = files.get(address.removeprefix("./"))
    return _data_uri(kind, content) if content and kind.startswith("image/") else None


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
