"""Which code cells run: a demonstration that nothing depends on can be left out."""

from __future__ import annotations

import ast
import symtable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from graphgrade.assignment.cells import is_locked, is_test
from graphgrade.assignment.source import UNPARSABLE, names_in, names_of, parse
from graphgrade.assignment.text import words

if TYPE_CHECKING:
    from nbformat import NotebookNode

SKIP = "skip-execution"
SKIP_IF_UNUSED = "skip-if-unused"
# With any of these, a cell can reach a variable that it does not name.
REFLECTION = frozenset({"eval", "exec", "globals", "locals", "vars", "__main__"})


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
        index: _globals_of(cell.source)
        for index, cell in cells.items()
        if _has_tag(cell, SKIP_IF_UNUSED) and "nbgrader" not in cell.metadata
    }
    if not optional:
        return set()
    offered = set().union(*(uses.bound for uses in optional.values()))
    needed: set[str] = set()
    for index in cells.keys() - optional.keys():
        uses = _globals_of(cells[index].source)
        if is_locked(cells[index]):
            needed |= uses.read - uses.bound
        elif uses.is_unclear:
            return set()
        else:
            needed |= uses.read
    needed &= offered
    # A cell that only reads a needed variable may still change it in place, so it runs too.
    while wanted := [i for i, uses in optional.items() if needed & (uses.bound | uses.read)]:
        for index in wanted:
            needed |= optional.pop(index).read & offered
    return set(optional)


def _has_tag(cell: NotebookNode, tag: str) -> bool:
    tags = cell.metadata.get("tags")
    return isinstance(tags, list) and tag in tags


@dataclass(frozen=True)
class _Globals:
    bound: frozenset[str] = frozenset()
    read: frozenset[str] = frozenset()
    is_unclear: bool = False
    """Whether it may use other variables than these, or set one when a demonstration calls it."""


@lru_cache(maxsize=1024)
def _globals_of(source: str) -> _Globals:
    try:
        tree = parse(source)
        module = symtable.symtable(ast.unparse(tree), "<cell>", "exec")
    except UNPARSABLE:
        return _Globals(read=frozenset(words(source)))
    bound = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    read, scopes = set(), [module]
    while scopes:
        scope = scopes.pop()
        read |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
        scopes += scope.get_children()
    for node in ast.walk(tree):
        # symtable counts `n += 1` and `del n` only as bindings.
        if isinstance(node, ast.AugAssign | ast.Delete):
            read |= names_of(node).assigned & bound
    if "get_ipython" in read:
        read |= words(source)  # a magic's code is a string
    sets_a_global = any(isinstance(node, ast.Global) for node in ast.walk(tree))
    is_unclear = sets_a_global or bool(REFLECTION & (read | names_in(source).modules))
    return _Globals(frozenset(bound), frozenset(read), is_unclear)
