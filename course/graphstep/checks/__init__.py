"""Checks that explain a failure in a few lines.

>>> from graphstep import checks
>>> with checks.exercise("absolute value"):
...     _ = checks.call(abs, -3).equals(3)
✓ absolute value: every check in this cell passes.
"""

from graphstep.checks.blocks import exercise, once_written
from graphstep.checks.failure import CheckFailed, NotWritten
from graphstep.checks.result import Result, call, that
from graphstep.checks.shortcuts import without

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
