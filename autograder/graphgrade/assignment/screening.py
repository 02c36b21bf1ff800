"""What a student's code mentions that could fool a test which runs in the same process."""

import ast
from collections.abc import Iterable
from functools import lru_cache

from graphgrade.assignment.source import UNPARSABLE, dotted_name, parse

READS_THE_TEST = {"_getframe", "currentframe", "inspect.stack", "f_back", "tb_frame", "linecache"}
READS_THE_TEST |= {"extract_stack", "format_stack", "walk_stack", "gc.get_objects", "get_referrers"}
CHANGES_THE_TEST = {"__code__", "__defaults__", "__kwdefaults__", "graphgrade"}
SUSPECT = READS_THE_TEST | CHANGES_THE_TEST | {"mock.ANY", "mock.MagicMock"}
COMPARISONS = {f"__{name}__" for name in ("eq", "ne", "contains", "sub", "rsub")}
# Without one of these, code cannot replace anything inside a library.
PATCHING = {"setattr", "__setattr__", "__dict__", "vars", "sys.modules", "exec", "eval", "patch"}
PATCHING |= {"__builtins__", "__globals__", "an attribute"}


def suspect(theirs: Iterable[str], instructors: Iterable[str]) -> list[str]:
    """What a marker should look at, unless the instructor's own code has it too."""
    found = _in_any(theirs) - _in_any(instructors)
    return sorted(name for name in found if name in SUSPECT or name.startswith("a made-up "))


def may_patch(sources: Iterable[str]) -> bool:
    return not PATCHING.isdisjoint(_in_any(sources))


def _in_any(sources: Iterable[str]) -> set[str]:
    return set().union(*map(_mentions, sources))


@lru_cache(maxsize=1024)
def _mentions(source: str) -> frozenset[str]:
    try:
        nodes = list(ast.walk(parse(source)))
    except UNPARSABLE:
        return frozenset()
    aliases = {n.asname: n.name for n in nodes if isinstance(n, ast.alias) and n.asname}
    found = set()
    for node in nodes:
        names: list[str] = []
        match node:
            case ast.Attribute(attr=name, value=owner):
                first, dot, rest = (dotted_name(owner) or "").partition(".")
                names = [f"{aliases.get(first, first)}{dot}{rest}.{name}"]
                names += ["an attribute"] * (first != "self" and isinstance(node.ctx, ast.Store))
            case ast.ImportFrom(module=module):
                names = [f"{module}.{alias.name}" for alias in node.names]
            case ast.Name(id=name) | ast.alias(name=name):
                names = [name]
            case ast.Constant(value=str(name)) | ast.keyword(arg=str(name)) if len(name) < 80:
                names = [f"a made-up {name}" if name in COMPARISONS else name]
            case ast.FunctionDef(name=name) if name in COMPARISONS and _ignores_the_other(node):
                names = [f"a made-up {name}"]
        for name in names:
            parts = name.split(".")
            found |= {*parts, *map(".".join, zip(parts, parts[1:], strict=False))}
    return frozenset(found)


def _ignores_the_other(method: ast.FunctionDef) -> bool:
    """Whether a comparison gives its answer without a look at the other value."""
    nodes = [node for statement in method.body for node in ast.walk(statement)]
    others = {a.arg for a in [*method.args.args, method.args.vararg] if a} - {"self"}
    answers = any(isinstance(node, ast.Return) for node in nodes)
    return answers and not any(getattr(node, "id", None) in others for node in nodes)
