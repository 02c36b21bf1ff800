"""Which code cells run: a demonstration that nothing depends on can be left out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphgrade.assignment.cells import is_locked, is_test
from graphgrade.assignment.scopes import globals_of
from graphgrade.assignment.verdicts import is_scoped

if TYPE_CHECKING:
    from nbformat import NotebookNode

SKIP = "skip-execution"
SKIP_IF_UNUSED = "skip-if-unused"


def cells_to_run(all_cells: list[NotebookNode]) -> dict[int, NotebookNode]:
    """By index. Repair has left the instructor's tags only on cells that are unchanged."""
    cells = {
        index: cell
        for index, cell in enumerate(all_cells)
        if cell.cell_type == "code"
        and (is_test(cell) or (cell.source.strip() and not _has_tag(cell, SKIP)))
    }
    unused = _unused(cells)
    return {index: cell for index, cell in cells.items() if index not in unused}


def _unused(cells: dict[int, NotebookNode]) -> set[int]:
    optional = {
        index
        for index, cell in cells.items()
        if _has_tag(cell, SKIP_IF_UNUSED) and "nbgrader" not in cell.metadata
    }
    if not optional:
        return set()
    uses = {index: globals_of(cell.source) for index, cell in cells.items()}
    kept = {index: is_locked(cells[index]) for index in cells.keys() - optional}
    if any(uses[i].is_unclear for i, locked in kept.items() if not locked):
        return set()

    def reached(names: frozenset[str]) -> frozenset[str]:
        """With the names that these functions and classes use when they are called."""
        more = names.union(*(each.inside.get(name, ()) for each in uses.values() for name in names))
        return names if more == names else reached(more)

    # A scoped test has its own names and seeds, so a demonstration can reach it only through data.
    # Any other may depend on a module's or a function's state, or on a file.
    scoped = all(is_scoped(cell.source) for cell in cells.values() if is_test(cell))
    shared = set() if scoped else {"open"}
    for index, each in uses.items():
        shared |= each.variables if scoped and index in kept else each.bound
    read = (uses[i].read - uses[i].bound if locked else uses[i].read for i, locked in kept.items())
    needed = reached(frozenset().union(*read)) & shared
    # A cell that only reads a needed name may still change it in place, so it runs too.
    touched = {index: reached(uses[index].read) & shared for index in optional}
    while wanted := {i for i in optional if needed & (uses[i].bound | touched[i])}:
        optional -= wanted
        needed = needed.union(*(touched[index] for index in wanted))
    return optional


def _has_tag(cell: NotebookNode, tag: str) -> bool:
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and tag in tags
