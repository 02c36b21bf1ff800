"""Skips the cells that are only for show, such as plots and widgets, when that is safe."""

import symtable
import warnings
from collections.abc import Collection
from functools import lru_cache

from nbformat import NotebookNode

from graphgrade.repair.restoring import MAX_PARSED
from graphgrade.repair.text import words


def skip_demos(notebook: NotebookNode, tags: Collection[str]) -> None:
    """They all run after all if the student's code uses a name that only they define."""
    demos, others = [], []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            is_demo = any(tag in tags for tag in cell.metadata.get("tags", ()))
            (demos if is_demo and "nbgrader" not in cell.metadata else others).append(cell)
    if not demos or any(len(cell.source) > MAX_PARSED for cell in others):
        return
    offered = set().union(*(_globals(cell.source)[0] for cell in demos))
    needed, available = set(), set()
    for cell in others:
        bound, used = _globals(cell.source)
        needed |= used - available - bound
        available |= bound
    if not offered & needed:
        for cell in demos:
            cell.metadata.tags = [*cell.metadata.tags, "skip-execution"]


@lru_cache(maxsize=512)
def _globals(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that the code binds, and those that it reads."""
    code = "\n".join(line for line in source.split("\n") if not line.startswith(("%", "!")))
    try:
        with warnings.catch_warnings(action="ignore"):
            module = symtable.symtable(code, "<cell>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return frozenset(), frozenset(words(source))
    bound = {s.get_name() for s in module.get_symbols() if s.is_assigned() or s.is_imported()}
    used, scopes = set(), [module]
    while scopes:
        scope = scopes.pop()
        used |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
        scopes += scope.get_children()
    return frozenset(bound), frozenset(used)
