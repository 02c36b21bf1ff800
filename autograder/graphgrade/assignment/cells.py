"""The part that a cell plays, by its nbgrader metadata. nbgrader itself is slow to import."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbformat import NotebookNode


def _flags(cell: NotebookNode) -> dict[str, Any]:
    """A student's editor may have left the metadata in any state."""
    flags = cell.metadata.get("nbgrader")
    return flags if isinstance(flags, dict) else {}


def grade_id(cell: NotebookNode) -> str | None:
    name = _flags(cell).get("grade_id")
    return name if isinstance(name, str) else None


def points(cell: NotebookNode) -> float | None:
    return _flags(cell).get("points")


def is_answer(cell: NotebookNode) -> bool:
    """Whether the student is meant to write this cell."""
    return bool(_flags(cell).get("solution"))


def is_marked(cell: NotebookNode) -> bool:
    """Whether the cell has points, from a test or from a marker."""
    return bool(_flags(cell).get("grade") or _flags(cell).get("task"))


def is_locked(cell: NotebookNode) -> bool:
    """Whether the cell is always graded as the instructor wrote it."""
    return not is_answer(cell) and (is_marked(cell) or bool(_flags(cell).get("locked")))


def is_test(cell: NotebookNode) -> bool:
    """Whether running the cell decides its mark. A task is marked by hand, even if it is code."""
    is_graded_code = cell.cell_type == "code" and bool(_flags(cell).get("grade"))
    return is_graded_code and not is_answer(cell) and not _flags(cell).get("task")
