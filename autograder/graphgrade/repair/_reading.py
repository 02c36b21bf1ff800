"""Reads a notebook that any editor may have saved, keeping only what grading uses."""

import json
from typing import Any

from nbformat import NotebookNode, from_dict

from graphgrade.errors import GraphgradeError

MAX_CELLS = 5_000
MAX_TEXT = 20_000_000
"""Characters in all the cells together. Outputs do not count: they are dropped."""


def read_notebook(data: bytes) -> NotebookNode:
    """The cells of an .ipynb file, without their outputs. The error says what is wrong with it."""
    if not data.strip():
        raise GraphgradeError("the file is empty")
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise GraphgradeError(
            f"it is cut short or is not a notebook (invalid JSON at line {error.lineno})"
        ) from error
    except (ValueError, RecursionError) as error:
        raise GraphgradeError("it is not a notebook (not JSON text)") from error
    try:
        if len(document["cells"]) > MAX_CELLS:
            raise GraphgradeError(f"it has more than {MAX_CELLS:,} cells")
        cells = [_read_cell(cell) for cell in document["cells"]]
        metadata = from_dict(dict(document.get("metadata") or {}))
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise GraphgradeError("it is JSON, but not a Jupyter notebook of version 4") from error
    if sum(len(cell.source) for cell in cells) > MAX_TEXT:
        raise GraphgradeError(f"its cells hold more than {MAX_TEXT:,} characters")
    return NotebookNode(nbformat=4, nbformat_minor=5, metadata=metadata, cells=cells)


def new_cell(kind: str, source: str, metadata: dict[str, Any]) -> NotebookNode:
    """A cell that has not been run. nbformat's own constructors validate, which is slow."""
    cell = NotebookNode(cell_type=kind, source=source, metadata=from_dict(metadata))
    if kind == "code":
        cell.update(outputs=[], execution_count=None)
    return cell


def _read_cell(saved: dict[str, Any]) -> NotebookNode:
    kind = saved["cell_type"] if saved["cell_type"] in ("code", "markdown") else "raw"
    metadata = dict(saved.get("metadata") or {})
    cell = new_cell(kind, _text(saved.get("source") or ""), metadata)
    # Colab keeps a cell's id in its metadata.
    if isinstance(cell_id := saved.get("id") or metadata.get("id"), str):
        cell.id = cell_id
    if kind != "code" and saved.get("attachments"):
        cell.attachments = {
            _text(name): {
                _text(mime): _text(data) for mime, data in bundle.items() if "json" not in mime
            }
            for name, bundle in saved["attachments"].items()
        }
    return cell


def _text(lines: str | list[str]) -> str:
    """JSON can hold half of an emoji, which no UTF-8 file can."""
    text = lines if isinstance(lines, str) else "".join(lines)
    return text.encode(errors="replace").decode()
