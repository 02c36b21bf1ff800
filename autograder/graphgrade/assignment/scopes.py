"""Which of the notebook's global names a cell binds and reads."""

import ast
import symtable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from graphgrade.assignment.source import UNPARSABLE, names_in, names_of, parse
from graphgrade.assignment.text import words
from graphgrade.assignment.verdicts import is_scoped

# With any of these, a cell can reach a variable that it does not name.
REFLECTION = frozenset({"eval", "exec", "globals", "locals", "vars", "__main__"})


@dataclass(frozen=True)
class Globals:
    read: frozenset[str] = frozenset()
    bound: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()
    """The bound names that are not imports, functions, classes or constants."""
    inside: dict[str, set[str]] = field(default_factory=dict)
    """What each function or class reads when it is called, and what each variable is made of."""
    is_unclear: bool = False
    """Whether it may use other variables than these, or set one when a demonstration calls it."""


@lru_cache(maxsize=1024)
def globals_of(source: str) -> Globals:
    try:
        tree = parse(source)
        for node in ast.walk(tree):  # A type that is only named cannot be changed.
            if isinstance(node, ast.arg | ast.FunctionDef):
                vars(node).update(annotation=None, returns=None)
        module = symtable.symtable(ast.unparse(tree), "<cell>", "exec")
    except UNPARSABLE:
        return Globals(frozenset(words(source)))
    if is_scoped(source) and isinstance(test := tree.body[0], ast.FunctionDef):
        return Globals(frozenset(answer.arg for answer in test.args.args))
    symbols = module.get_symbols()
    bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    variables = {s.get_name() for s in symbols if s.is_assigned() and not s.is_namespace()}
    read = _read_in(module)
    for node in ast.walk(tree):
        # symtable counts `n += 1` and `del n` only as bindings.
        if isinstance(node, ast.AugAssign | ast.Delete):
            read |= names_of(node).assigned & bound
    for node in tree.body:
        if isinstance(node, ast.Assign):
            with suppress(ValueError, TypeError):
                hash(ast.literal_eval(node.value))
                variables -= names_of(node).assigned
    if "get_ipython" in read:
        read |= words(source)  # a magic's code is a string
    inside = {scope.get_name(): _read_in(scope) for scope in module.get_children()}
    for node in tree.body:  # After `view = table`, a change to one is a change to the other.
        if isinstance(node, ast.Assign) and (names := names_of(node)):
            inside |= dict.fromkeys(names.assigned, names.read)
    sets_a_global = any(isinstance(node, ast.Global) for node in ast.walk(tree))
    is_unclear = sets_a_global or bool(REFLECTION & (read | names_in(source).modules))
    return Globals(frozenset(read), frozenset(bound), frozenset(variables), inside, is_unclear)


def _read_in(scope: symtable.SymbolTable) -> set[str]:
    own = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return own.union(*map(_read_in, scope.get_children()))
