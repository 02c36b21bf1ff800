"""Small mistakes that could be made in a model answer, one at a time."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from graphgrade.assignment.source import DEFINITIONS, UNPARSABLE, parse, without_wrapping_magics

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list"}


@dataclass(frozen=True)
class Mutant:
    source: str
    change: str
    """The changed line as it now reads, which names the mutant wherever the line moves to."""


def mutants(model: str, stub: str) -> list[Mutant]:
    """Only the lines that a student has to write are changed."""
    try:
        tree = parse(without_wrapping_magics(model))
    except UNPARSABLE:
        return []
    given, lines = {line.strip() for line in stub.split("\n")}, model.split("\n")
    found = {}
    for statement in (node for node in ast.walk(tree) if isinstance(node, ast.stmt)):
        if isinstance(statement, DEFINITIONS) or lines[statement.lineno - 1].strip() in given:
            continue
        if not isinstance(statement, ast.Return | ast.Import | ast.ImportFrom | ast.Pass):
            found[_with(tree, statement, ast.Pass())] = f"without: {_first_line(statement)}"
        for node in _own_nodes(statement):
            for slip in _slips(node):
                change = _first_line(copy.deepcopy(statement, {id(node): slip}))
                found[_with(tree, node, slip)] = change
    found.pop(ast.unparse(tree), None)
    magic, seen = f"{lines[0]}\n" if model.startswith("%%") else "", Counter[str]()
    numbered = []
    for source, change in found.items():
        seen[change] += 1
        repeat = f" (number {seen[change]})" if seen[change] > 1 else ""
        numbered.append(Mutant(magic + source, change + repeat))
    return numbered


def _with(tree: ast.Module, node: ast.AST, replacement: ast.AST) -> str:
    """`deepcopy` takes whatever its memo holds for a node as that node's copy."""
    return ast.unparse(copy.deepcopy(tree, {id(node): replacement}))


def _first_line(statement: ast.stmt) -> str:
    return ast.unparse(statement).partition("\n")[0]


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """A statement and its expressions, without the statements inside it."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield from _own_nodes(child)


def _slips(node: ast.AST) -> Iterator[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (changed(op=other()) for other in OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for index, old in enumerate(ops):
                for other in OPERATORS[type(old)]:
                    yield changed(ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield changed(value=not value)
        case ast.Constant(value=int(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1) if value else ast.UnaryOp(ast.USub(), ast.Constant(1))
        case ast.Constant(value=float(value)):
            yield changed(value=2 * value or 1.0)
        case ast.Name(id=name) if name in OPPOSITES:
            yield changed(id=OPPOSITES[name])
        case ast.Call(args=[first, second, *rest]):
            yield changed(args=[second, first, *rest])
