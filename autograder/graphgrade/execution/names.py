"""What a notebook's code imports, defines and mentions, read without running it."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbformat import NotebookNode

STAR_MAGICS = ("pylab", "run")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Names:
    """The names in a piece of code, by the part that each plays."""

    imports: dict[str, str] = field(default_factory=dict)  # np -> numpy, sqrt -> math.sqrt
    modules: set[str] = field(default_factory=set)
    star: bool = False  # binds names that it does not spell out
    defined: set[str] = field(default_factory=set)  # by def or class
    assigned: set[str] = field(default_factory=set)  # in any other way, or deleted
    read: set[str] = field(default_factory=set)
    read_later: set[str] = field(default_factory=set)  # globals that its functions read
    attributes: set[str] = field(default_factory=set)
    patched: set[str] = field(default_factory=set)  # attributes set, and setattr's strings
    prefixes: set[str] = field(default_factory=set)  # np.linalg for np.linalg.norm


def parse(source: str) -> ast.Module:
    """Parse a cell, magics included, keeping its line numbers."""
    try:
        return ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        return ast.parse("\n" * blank_lines + TransformerManager().transform_cell(source))


@lru_cache(maxsize=1024)
def names_in(source: str) -> Names:
    """The names in a cell; none if it does not parse."""
    try:
        return names_of(parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Names()


def names_of(tree: ast.AST) -> Names:
    """The names in parsed code."""
    names = Names()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (names.read if isinstance(node.ctx, ast.Load) else names.assigned).add(node.id)
        elif isinstance(node, ast.Attribute):
            (names.attributes if isinstance(node.ctx, ast.Load) else names.patched).add(node.attr)
            if isinstance(node.value, ast.Attribute) and (prefix := _dotted(node.value)):
                names.prefixes.add(prefix)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.patched.add(node.value.rpartition(".")[2])
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "run_line_magic":
            names.star |= any(getattr(name, "value", "") in STAR_MAGICS for name in node.args[:1])
        elif isinstance(node, ast.arg):
            names.assigned.add(node.arg)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                names.imports[alias.asname or package] = alias.name if alias.asname else package
                names.modules.add(alias.name)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.modules.add(node.module)
            for alias in node.names:
                if alias.name == "*":
                    names.star = True
                else:
                    names.imports[alias.asname or alias.name] = f"{node.module}.{alias.name}"
        if isinstance(node, DEFINITIONS):
            names.defined.add(node.name)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            names.read_later.update(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
    return names


def _dotted(node: ast.expr) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := _dotted(node.value)):
        return f"{owner}.{node.attr}"
    return None


def is_answer(cell: NotebookNode) -> bool:
    """Whether the student is meant to write this cell."""
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def is_test(cell: NotebookNode) -> bool:
    """Whether running this cell decides a mark."""
    graded = cell.metadata.get("nbgrader", {}).get("grade")
    return cell.cell_type == "code" and bool(graded) and not is_answer(cell)


def is_locked(cell: NotebookNode) -> bool:
    """Whether repair has made this cell the instructor's own."""
    locked = cell.metadata.get("nbgrader", {}).get("locked")
    return is_test(cell) or (bool(locked) and not is_answer(cell))


@dataclass
class Expectations:
    """What the instructor's notebook says about names."""

    imports: dict[str, str]  # what the instructor's cells import, by the name it gets
    libraries: set[str]  # dotted names of the modules and classes that those cells rely on
    for_answers: set[str]  # names that a student is meant to bind
    plain_builtins: bool = True  # False if a student's cell is meant to shadow any of them


def expectations(master: NotebookNode) -> Expectations:
    """Read the instructor's notebook."""
    found = Expectations({}, set(), set())
    prefixes: set[str] = set()
    answers_import: dict[str, str] = {}
    for cell in master.cells:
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


def preload_for(masters: Iterable[NotebookNode]) -> tuple[str, ...]:
    """What to import once, before any submission runs, for these notebooks of the instructor's."""
    wanted: set[str] = set()
    for master in masters:
        wanted |= expectations(master).libraries
        for cell in master.cells:
            if cell.cell_type == "code":
                wanted |= names_in(cell.source).modules
    return tuple(sorted(wanted))
