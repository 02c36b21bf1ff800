"""What the instructor's notebook imports, and which names it leaves for answers to bind."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from graphgrade.assignment.cells import is_answer, is_locked, is_test
from graphgrade.assignment.source import DEFINITIONS, names_in, parse
from graphgrade.assignment.verdicts import halves, is_scoped

if TYPE_CHECKING:
    from nbformat import NotebookNode


@dataclass
class Expectations:
    """What the instructor's notebook says about names."""

    imports: dict[str, str]  # what the instructor's cells import, by the name it gets
    libraries: set[str]  # dotted names of the modules and classes that those cells rely on
    for_answers: set[str]  # names that a student is meant to bind
    plain_builtins: bool = True  # False if a student's cell is meant to shadow any of them
    scoped: bool = False  # no test shares a name with the student
    judged: bool = False  # every test has a verdict from outside


def expectations(solved: NotebookNode) -> Expectations:
    """Read the instructor's notebook."""
    found = Expectations({}, set(), set())
    tests = [cell.source for cell in solved.cells if is_test(cell)]
    found.scoped, found.judged = all(map(is_scoped, tests)), all(map(halves, tests))
    prefixes: set[str] = set()
    answers_import: dict[str, str] = {}
    for cell in solved.cells:
        if cell.cell_type != "code":
            continue
        names = names_in(cell.source)
        if names.star and not is_locked(cell):
            found.plain_builtins = False
        if is_answer(cell):
            found.for_answers |= _bound_by_answer(cell.source)
            answers_import |= names.imports
        else:
            found.imports = names.imports | found.imports
            found.libraries |= names.modules | set(names.imports.values())
            prefixes |= names.prefixes
            if not is_locked(cell):
                # Plain nbgrader lets a student fill in a cell that has no metadata at all.
                found.for_answers |= _bound_by_answer(cell.source) - set(names.imports)
    found.for_answers |= {name for name, _ in answers_import.items() - found.imports.items()}
    for prefix in prefixes:
        name, _, rest = prefix.partition(".")
        if name in found.imports:
            found.libraries.add(f"{found.imports[name]}.{rest}")
    return found


@lru_cache(maxsize=1024)
def _bound_by_answer(source: str) -> frozenset[str]:
    """The globals and attributes that a model answer binds, other than by importing them."""
    try:
        pending: list[ast.AST] = [parse(source)]
    except SyntaxError:
        return frozenset()
    bound = set()
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            bound.add(node.name)
            continue
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
            bound.add(node.id if isinstance(node, ast.Name) else node.attr)
        pending.extend(ast.iter_child_nodes(node))
    return frozenset(bound)


def preload_for(notebooks: Iterable[NotebookNode]) -> tuple[str, ...]:
    """What to import once, before any submission runs, for these notebooks of the instructor's."""
    wanted: set[str] = set()
    for solved in notebooks:
        wanted |= expectations(solved).libraries
        for cell in solved.cells:
            if cell.cell_type == "code":
                wanted |= names_in(cell.source).modules
    return tuple(sorted(wanted))
