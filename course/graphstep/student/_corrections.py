"""Carry a student's work from the notebook they began with into its corrected version."""

from collections import defaultdict
from copy import deepcopy
from uuid import uuid4

import nbformat
from nbformat import NotebookNode, v4

from graphgrade.assignment.template import Slot, Template
from graphgrade.repair import match_cells, read_notebook, repair

WRITTEN = {"source", "attachments"}


def carry_over(theirs: bytes, previous: bytes, corrected: bytes) -> bytes:
    """The corrected notebook, with the student's answers, edits and own cells, and no outputs."""
    old, new = (Template("", read_notebook(data)) for data in (previous, corrected))
    work = repair(read_notebook(theirs), old).notebook.cells
    origins = {p: index for index, found in match_cells(work, old).items() for p in found}
    successors = _successors(old, new)

    notebook = deepcopy(new.released)
    following: dict[int, list[NotebookNode]] = defaultdict(list)
    place = -1
    for position, cell in enumerate(work):
        origin = origins.get(position)
        was = None if origin is None else old.slots[origin]
        successor = None if origin is None else successors.pop(origin, None)
        place = place if successor is None else successor
        if not cell.source.strip() or (was and was.untouched(cell)):
            continue
        if was is None or successor is None:
            following[place].append(_own(cell))
            continue
        now = new.slots[successor]
        if now.untouched(cell):
            continue
        reworded = not now.untouched(was.cell)
        if (
            now.is_locked
            or cell.cell_type != now.cell.cell_type
            or (reworded and not now.is_answer)
        ):
            following[place].append(_own(cell))
            continue
        notebook.cells[place].update({key: cell[key] for key in cell.keys() & WRITTEN})
        if reworded:
            following[place - 1].append(_notice(now))

    cells = following[-1]
    for index, cell in enumerate(notebook.cells):
        cells += [cell, *following[index]]
    notebook.cells = cells
    return (nbformat.writes(notebook) + "\n").encode()


def _successors(old: Template, new: Template) -> dict[int, int]:
    """For each of the old release's cells that lives on, its index in the new one."""
    cells = deepcopy(old.released.cells)
    for cell in cells:
        cell.pop("id", None)  # Ids of prose may be mere numbering, which an inserted cell shifts.
    return {
        origin: index
        for index, found in match_cells(cells, new).items()
        for origin in found
        if _same_role(old.slots[origin], new.slots[index])
    }


def _same_role(was: Slot, now: Slot) -> bool:
    """An answer to a withdrawn question must not fill the new question that took its place."""
    if was.is_answer and now.is_answer:
        return was.grade_id == now.grade_id or bool(was.names & now.names)
    return was.is_answer == now.is_answer


def _own(cell: NotebookNode) -> NotebookNode:
    return NotebookNode({**cell, "id": uuid4().hex[:8], "metadata": NotebookNode()})


def _notice(answer: Slot) -> NotebookNode:
    """An answer replaces its stub, so a corrected docstring would otherwise never be seen."""
    return v4.new_markdown_cell(
        "**This exercise was corrected after you began it.** Your answer is kept below. "
        f"Compare it with the new starting point:\n\n````python\n{answer.cell.source}\n````"
    )
