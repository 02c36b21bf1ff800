"""Which answer a test is about, and which earlier answers that one relies on."""

from __future__ import annotations

import ast
from collections.abc import Collection
from typing import TYPE_CHECKING

from graphgrade.assignment.cells import grade_id, is_answer, is_locked, is_test
from graphgrade.assignment.scopes import globals_of
from graphgrade.assignment.source import parse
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
    failing: list[set[str]] = []
    groups: dict[frozenset[str], set[str]] = {}
    for model, tests in exercises(solved):
        lost, own = set(tests) & set(failed), declared_names(model.source)
        if failing and lost & judged:
            used = _used_by(own, theirs)
            if slips := frozenset(name for names in failing if names & used for name in names):
                groups.setdefault(slips, set()).update(lost & judged)
        if lost:
            failing.append(own)
    return [_with_models(cells, solved, slips, retried) for slips, retried in groups.items()]


def _with_models(
    cells: list[NotebookNode], solved: NotebookNode, slips: frozenset[str], retried: set[str]
) -> list[NotebookNode]:
    """The models run first, in a namespace of their own, where no name of the student's counts."""
    given = [c.source for c in solved.cells if c.cell_type == "code" and _is_given(c)]
    last = max(index for index, source in enumerate(given) if slips & declared_names(source))
    sources = [ast.unparse(parse(source)) for source in given[: last + 1]]
    run = [_locked(f"_models = dict(__name__='__main__')\nfor _ in {sources!r}: exec(_, _models)")]
    for cell in cells:
        if not is_test(cell):
            run += [cell, *map(_model_of, sorted(slips & defined_names(cell.source)))]
        elif grade_id(cell) in retried:
            run += [*map(_model_of, sorted(slips)), cell]  # The student's may not even parse.
    return run[: max(index for index, cell in enumerate(run) if is_test(cell)) + 1]


def _is_given(cell: NotebookNode) -> bool:
    return is_answer(cell) or (is_locked(cell) and not is_test(cell))


def _model_of(name: str) -> NotebookNode:
    return _locked(f"{name} = _models[{name!r}]")


def _locked(source: str) -> NotebookNode:
    from nbformat import from_dict

    metadata = {"nbgrader": {"locked": True}}
    return from_dict({"cell_type": "code", "source": source, "metadata": metadata})


def _used_by(names: Collection[str], sources: list[str]) -> set[str]:
    """All that the cells which define these names read, directly or through other cells."""
    used, waiting = set(names), {source: defined_names(source) for source in sources}
    while reached := [source for source, defined in waiting.items() if defined & used]:
        for source in reached:
            used |= globals_of(source).read
            del waiting[source]
    return used
