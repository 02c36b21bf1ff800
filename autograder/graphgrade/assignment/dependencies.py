"""Which answer a test is about, and which earlier answers that one relies on."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from graphgrade.assignment.cells import grade_id, is_answer, is_locked, is_test
from graphgrade.assignment.scopes import globals_of
from graphgrade.assignment.text import declared_names, defined_names
from graphgrade.assignment.verdicts import halves

if TYPE_CHECKING:
    from nbformat import NotebookNode


def exercises(solved: NotebookNode) -> list[tuple[NotebookNode, list[str]]]:
    """Each model answer in code, with the ids of the tests between it and the next."""
    found: list[tuple[NotebookNode, list[str]]] = []
    for cell in solved.cells:
        if cell.cell_type == "code" and is_answer(cell):
            found.append((cell, []))
        elif is_test(cell) and found:
            found[-1][1].append(grade_id(cell) or "")
    return found


def with_earlier_answers_right(
    notebook: NotebookNode, solved: NotebookNode, failed: Collection[str]
) -> list[list[NotebookNode]]:
    """Cells to run again, for the failed tests whose answers use earlier answers that failed.

    In each list the model takes the place of those earlier answers, and other tests are left out.
    Only a test with a verdict is tried again: any other may need the tests above it.
    """
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    judged = {grade_id(cell) for cell in cells if is_test(cell) and halves(cell.source)}
    theirs = [cell.source for cell in cells if not is_locked(cell)]
    models: dict[frozenset[str], NotebookNode] = {}
    groups: dict[frozenset[frozenset[str]], set[str]] = {}
    for model, tests in exercises(solved):
        if lost := set(tests) & set(failed):
            own = frozenset(declared_names(model.source))
            used = _used_by(own, theirs)
            if (slips := frozenset(names for names in models if names & used)) and lost & judged:
                groups.setdefault(slips, set()).update(lost & judged)
            models[own] = model
    runs = []
    for slips, retried in groups.items():
        run: list[NotebookNode] = []
        for cell in cells:
            if not is_test(cell):
                run += [cell, *(models[n] for n in slips if n & defined_names(cell.source))]
            elif grade_id(cell) in retried:
                run += [*(models[names] for names in slips), cell]  # Theirs may not even parse.
        runs.append(run[: max(i for i, cell in enumerate(run) if is_test(cell)) + 1])
    return runs


def _used_by(names: Collection[str], sources: list[str]) -> set[str]:
    """All that the cells which define these names read, directly or through other cells."""
    used, waiting = set(names), {source: defined_names(source) for source in sources}
    while reached := [source for source, defined in waiting.items() if defined & used]:
        for source in reached:
            used |= globals_of(source).read
            del waiting[source]
    return used
