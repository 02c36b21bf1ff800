"""What a student's code mentions that could fool a test which runs in the same process."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache

from graphgrade.assignment.source import UNPARSABLE, dotted_name, parse, without_wrapping_magics

READS_THE_TEST = {"_getframe", "currentframe", "inspect.stack", "f_back", "tb_frame", "linecache"}
READS_THE_TEST |= {"extract_stack", "format_stack", "walk_stack", "gc.get_objects", "get_referrers"}
CHANGES_THE_TEST = {"__code__", "__defaults__", "__kwdefaults__", "graphgrade"}
BLIND, APPROX = "a comparison that ignores the other value", "approx as a result"
SUSPECT = READS_THE_TEST | CHANGES_THE_TEST | {"mock.ANY", "mock.MagicMock", BLIND, APPROX}
COMPARISONS = {"__eq__", "__sub__", "__rsub__"}
# With one of these, code can set an attribute that it does not name. A leading dot marks a name.
PATCHING = {"setattr", "__setattr__", "__dict__", "sys.modules", "mock.patch", "__builtins__"}
PATCHING |= {"__globals__", "run_cell_magic", "run", ".vars", ".exec", ".eval"}
SET = "sets "


def suspect(theirs: Iterable[str], instructors: Iterable[str]) -> list[str]:
    """What a marker should look at, unless the instructor's own code has it too."""
    return sorted(SUSPECT & _in_any(theirs) - _in_any(instructors))


def attributes_set(sources: Iterable[str]) -> set[str] | None:
    """All that this code could replace inside a library, or None if it could be anything."""
    found = _in_any(sources)
    named = {name.removeprefix(SET) for name in found if name.startswith(SET)}
    return named if PATCHING.isdisjoint(found) else None


def _in_any(sources: Iterable[str]) -> set[str]:
    return set().union(*map(_mentions, sources))


@lru_cache(maxsize=1024)
def _mentions(source: str) -> frozenset[str]:
    try:
        nodes = list(ast.walk(parse(without_wrapping_magics(source))))
    except UNPARSABLE:
        return frozenset()
    found = {BLIND for node in nodes for each in _comparisons(node) if _ignores_the_other(each)}
    for name in _names(nodes):
        parts = name.split(".")
        found |= {*parts, *map(".".join, zip(parts, parts[1:], strict=False))}
    return frozenset(found)


def _names(nodes: list[ast.AST]) -> Iterator[str]:
    aliases = {n.asname: n.name for n in nodes if isinstance(n, ast.alias) and n.asname}
    starred = [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.names[0].name == "*"]
    in_classes = {part for n in nodes if isinstance(n, ast.ClassDef) for part in ast.walk(n)}
    compared = {part for n in nodes if isinstance(n, ast.Compare) for part in ast.walk(n)}
    for node in nodes:
        match node:
            case ast.Attribute(attr=name, value=owner):
                first, dot, rest = (dotted_name(owner) or "?").partition(".")
                yield f"{aliases.get(first, first)}{dot}{rest}.{name}"
                if isinstance(node.ctx, ast.Store) and not (first == "self" and node in in_classes):
                    yield SET + name
            case ast.ImportFrom(module=module):
                yield from (f"{module}.{alias.name}" for alias in node.names)
            case ast.Name(id=name):
                yield from (f"{module}.{name}" for module in ["", *starred])
            case ast.alias(name=name) | ast.Constant(value=str(name)) if len(name) < 80:
                yield name
            case ast.Call(func=called) if f".{dotted_name(called)}".endswith(".approx"):
                yield from [] if node in compared else [APPROX]


def _comparisons(node: ast.AST) -> list[ast.AST]:
    """What this node makes into a class's `==` or `-`."""
    match node:
        case ast.FunctionDef(name=name):
            named: list[tuple[object, ast.AST]] = [(name, node)]
        case (
            ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(attr=name), *_], value=value)
            | ast.keyword(arg=str(name), value=value)
            | ast.Call(args=[_, ast.Constant(value=str(name)), value])
        ):
            named = [(name, value)]
        case ast.Dict(keys=keys, values=values):
            named = [(getattr(k, "value", None), v) for k, v in zip(keys, values, strict=True)]
        case _:
            named = []
    return [value for name, value in named if name in COMPARISONS]


def _ignores_the_other(method: ast.AST) -> bool:
    """Whether it gives an answer, other than a refusal, without a look at the other value."""
    if not isinstance(method, ast.FunctionDef | ast.Lambda):
        return False
    nodes = list(ast.walk(method))
    parameters = [*method.args.args[1:], method.args.vararg]
    if any(getattr(node, "id", 0) in {each.arg for each in parameters if each} for node in nodes):
        return False
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    answers = [method.body] if isinstance(method, ast.Lambda) else returned
    return any(ast.unparse(each) not in ("False", "NotImplemented") for each in answers)
