"""Checks that explain a failure in a few lines.

>>> from graphstep import checks
>>> with checks.exercise("absolute value"):
...     _ = checks.call(abs, -3).equals(3)
✓ absolute value: every check in this cell passes.
"""

from graphstep.checks._blocks import exercise, once_written
from graphstep.checks._failure import CheckFailed, NotWritten
from graphstep.checks._result import Result, call, that
from graphstep.checks._shortcuts import without

__all__ = [
    "CheckFailed",
    "NotWritten",
    "Result",
    "call",
    "exercise",
    "once_written",
    "that",
    "without",
]
