"""Read a cell's last value, or its error, as evidence for a mark."""

import errno
import numbers
import sys
from collections.abc import Iterator
from contextlib import suppress
from traceback import walk_tb
from typing import Any

from IPython.core.error import StdinNotImplementedError

from graphgrade.execution.jobs import Reason

OS_LIMITS = {
    errno.ENOMEM: Reason.MEMORY,
    errno.ENOSPC: Reason.DISK,
    errno.EFBIG: Reason.FILE_SIZE,
    errno.EAGAIN: Reason.PROCESSES,
}
RUNTIME_LIMITS = {
    "can't allocate memory": Reason.MEMORY,
    "std::bad_alloc": Reason.MEMORY,
    "can't start new thread": Reason.PROCESSES,
}


def claimed_by(value: Any) -> bool | float:
    """What a test's last value claims: a number of points, a pass (True) or a failure (False)."""
    unittest = sys.modules.get("unittest")
    if unittest and isinstance(value, unittest.TestProgram):
        value = value.result
    if unittest and isinstance(value, unittest.TestResult):
        return bool(value.wasSuccessful())
    if hasattr(type(value), "item"):  # NumPy and torch, when there is just one element
        with suppress(ValueError, RuntimeError, TypeError):
            value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, numbers.Number):
        try:
            return float(value)  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            return False
    return True


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def reason_for(error: BaseException) -> Reason:
    """Why a cell stopped, seeing through helpers that wrap one error in another."""
    for link in _chain(error):
        if (named := getattr(type(link), "reason", None)) in ("CHANGED_ARGUMENT", "NOT_DEFINED"):
            return Reason[named]
        if isinstance(link, MemoryError):
            return Reason.MEMORY
        if isinstance(link, StdinNotImplementedError):
            return Reason.INPUT
        if isinstance(link, NotImplementedError) and not link.args:
            return Reason.NOT_WRITTEN
        if isinstance(link, OSError) and link.errno in OS_LIMITS:
            return OS_LIMITS[link.errno]
        if isinstance(link, RuntimeError):
            for message, reason in RUNTIME_LIMITS.items():
                if message in str(link):
                    return reason
    return Reason.FAILED if isinstance(error.__cause__ or error, AssertionError) else Reason.ERROR


def failed_line(error: BaseException, filename: str) -> int | None:
    """The deepest line of the cell called `filename` that led to the error."""
    lines = [
        line
        for link in _chain(error)
        for frame, line in walk_tb(link.__traceback__)
        if frame.f_code.co_filename == filename
    ]
    return lines[-1] if lines else None
