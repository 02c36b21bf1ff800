"""Tests in two halves: one calls the student's code, and one judges the results elsewhere.

A test's verdicts are its functions that are decorated with `judged_outside(...)`. The student's
kernel runs the test without their bodies, and sends out results as text. A clean kernel, which has
run only the instructor's code, then runs the verdicts on that text. Both halves keep the cell's
line numbers. Anywhere else, the cell runs whole.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from graphgrade.assignment.source import DEFINITIONS, UNPARSABLE, dotted_name, parse

SHARED = (*DEFINITIONS, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Halves:
    calling: str
    judging: str


@lru_cache(maxsize=1024)
def is_scoped(source: str) -> bool:
    """Whether the test is one `checks.test` function, which shares no name with the student."""
    return _test_function(source) is not None


@lru_cache(maxsize=1024)
def halves(source: str) -> Halves | None:
    """None for a test that has no verdict."""
    test = _test_function(source)
    if not test or not any(_is_decorated(each, "judged_outside") for each in test.body):
        return None
    calling, judging = source.split("\n"), source.split("\n")
    for statement in test.body:
        if isinstance(statement, ast.FunctionDef) and _is_decorated(statement, "judged_outside"):
            _leave_out(calling, statement.body[0], statement)
        elif not isinstance(statement, SHARED):
            _leave_out(judging, statement, statement)
    return Halves("\n".join(calling), "\n".join(judging))


def first_line(statement: ast.stmt) -> int:
    """Where a statement starts, with its decorators."""
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])


def _leave_out(lines: list[str], first: ast.stmt, last: ast.stmt) -> None:
    start, end = first_line(first) - 1, last.end_lineno or last.lineno
    kept = lines[start].encode()[: first.col_offset].decode()
    lines[start:end] = [f"{kept}pass", *[""] * (end - start - 1)]


def _test_function(source: str) -> ast.FunctionDef | None:
    try:
        body = parse(source).body
    except UNPARSABLE:
        return None
    match body:
        case [ast.FunctionDef() as function] if _is_decorated(function, "checks.test"):
            return function
    return None


def _is_decorated(statement: ast.stmt, name: str) -> bool:
    return any(
        isinstance(call, ast.Call) and f".{dotted_name(call.func)}".endswith(f".{name}")
        for call in getattr(statement, "decorator_list", [])
    )


class Channel:
    """How results pass from one half to the other. A kernel sets one list before each cell."""

    sent: list[str] | None = None
    received: list[str] | None = None

    @classmethod
    def exchange(cls, call_the_student: Callable[[], str], judge: Callable[[str], None]) -> None:
        """Do this process's part: the calls, the judging, or both."""
        if cls.received is not None:
            judge(cls.received.pop(0))
        elif cls.sent is not None:
            cls.sent.append(call_the_student())
        else:
            judge(call_the_student())
