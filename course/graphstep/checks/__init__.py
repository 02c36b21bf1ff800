"""Checks that explain a failure in a few lines.

>>> from graphstep import checks
>>> with checks.exercise("absolute value"):
...     _ = checks.call(abs, -3).equals(3)
✓ absolute value: every check in this cell passes.
"""

from graphstep.checks._blocks import exercise, once_written
from graphstep.checks._failure import CheckFailed, NotWritten
from graphstep.checks._result import Result, call, that
from graphstep.checks._scope import copy_this_cell, test
from graphstep.checks._shortcuts import without
from graphstep.checks._verdict import judged_outside

__all__ = [
    "CheckFailed",
    "NotWritten",
    "Result",
    "call",
    "copy_this_cell",
    "exercise",
    "judged_outside",
    "once_written",
    "test",
    "that",
    "without",
]
