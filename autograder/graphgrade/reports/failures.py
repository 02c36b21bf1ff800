"""The check at which a test failed, and its hint, read from the instructor's notebook alone."""

import ast
import functools
from dataclasses import dataclass

from graphgrade.assignment.source import UNPARSABLE, parse
from graphgrade.assignment.template import Template
from graphgrade.assignment.verdicts import first_line
from graphgrade.execution import Reason, TestResult


@dataclass(frozen=True)
class Check:
    code: str
    hints: tuple[str, ...]
    hidden: bool
    """When true, `code` is for the instructor's eyes only."""


def failed_check(template: Template, test: str, mark: TestResult) -> Check | None:
    if mark.reason in (Reason.NOT_WRITTEN, Reason.NOT_DEFINED, Reason.CHANGED_ARGUMENT):
        return None  # No one check is to blame.
    for slot, released in zip(template.slots, template.released.cells, strict=True):
        if slot.grade_id == test and slot.is_test and mark.failed_line:
            return check_at(slot.cell.source, released.source, mark.failed_line)
    return None


@functools.cache
def check_at(source: str, released: str, line: int) -> Check | None:
    """The innermost statement of a test cell that covers `line`."""
    try:
        tree = parse(source)
    except UNPARSABLE:
        return None
    covering = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.stmt) and first_line(node) <= line <= (node.end_lineno or line)
    ]
    if not covering:
        return None
    statement = covering[-1]
    if line < statement.lineno and isinstance(statement, ast.FunctionDef):  # A decorator failed.
        statement = ast.copy_location(ast.Expr(call := statement.decorator_list[0]), call)
    # Of a block, such as `with checks.without(...)`, only the header failed.
    body = getattr(statement, "body", [])
    end = max(body[0].lineno - 1, statement.lineno) if body else statement.end_lineno or line
    text = "\n".join(source.split("\n")[statement.lineno - 1 : end])
    hidden = f"\n{text}\n" not in f"\n{released}\n"
    # A hidden assert's message often quotes its input. Only `hint=` is written for the student.
    message = None if hidden else _literal(getattr(statement, "msg", None))
    hints = (message,) if message else _hints(statement, line, end)
    code = _without_advice(statement)
    # Parsed, a cell magic is one call that quotes the whole cell, with its hidden part.
    return Check(text.strip() if "get_ipython()" in code else code, hints, hidden)


def _without_advice(statement: ast.stmt) -> str:
    """The statement's own line, less the messages that would bury what it checks."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Call):
            node.keywords = [word for word in node.keywords if word.arg not in ("hint", "slips")]
        elif isinstance(node, ast.Assert):
            node.msg = None
    return ast.unparse(statement).partition("\n")[0]


def _hints(statement: ast.stmt, line: int, end: int) -> tuple[str, ...]:
    hinted = [
        (call.func.end_lineno, hint)
        for call in ast.walk(statement)
        if isinstance(call, ast.Call) and call.lineno <= end
        for keyword in call.keywords
        if keyword.arg == "hint" and (hint := _literal(keyword.value))
    ]
    # In a chain of checks, Python reports the line of the method that failed.
    exact = [hint for at, hint in hinted if at == line]
    return tuple(dict.fromkeys(reversed(exact or [hint for _, hint in hinted])))


def _literal(node: ast.expr | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None
