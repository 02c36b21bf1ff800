"""What a notebook's code imports, defines and mentions, read without running it."""

import ast
import re
import threading
import warnings
from dataclasses import dataclass, field
from functools import lru_cache

STAR_MAGICS = ("pylab", "run")
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_WRAPPING_MAGIC = re.compile(
    r"^%%(?:time|timeit|capture|prun|writefile)\b.*|(?<!\S)%(?:time|timeit|prun) +(?:-\S+ +)*",
    re.MULTILINE,
)
_PARSING = threading.RLock()  # Early releases of Python 3.11 fail if two threads parse at once.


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
    with _PARSING, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            return ast.parse("\n" * blank_lines + TransformerManager().transform_cell(source))


def without_wrapping_magics(source: str) -> str:
    """The code under `%%time` and its like, which `parse` would see only as a string."""
    return _WRAPPING_MAGIC.sub("", source)


@lru_cache(maxsize=1024)
def names_in(source: str) -> Names:
    """The names in a cell; none if it does not parse."""
    try:
        return names_of(parse(source))
    except UNPARSABLE:
        return Names()


def names_of(tree: ast.AST) -> Names:
    """The names in parsed code."""
    names = Names()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (names.read if isinstance(node.ctx, ast.Load) else names.assigned).add(node.id)
        elif isinstance(node, ast.Attribute):
            (names.attributes if isinstance(node.ctx, ast.Load) else names.patched).add(node.attr)
            if isinstance(node.value, ast.Attribute) and (prefix := dotted_name(node.value)):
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


def dotted_name(node: ast.expr) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr}"
    return None
