"""The `with` blocks that wrap a notebook's test cells and demonstrations."""

from collections.abc import Iterator
from contextlib import contextmanager

from graphstep.checks._failure import CheckFailed, NotWritten, explain, last_line


@contextmanager
def exercise(name: str) -> Iterator[None]:
    """Run a test cell's checks: one line if they pass, and a few if anything goes wrong."""
    try:
        yield
    except CheckFailed:
        raise
    except (Exception, SystemExit) as error:
        raise explain(error) from error
    print(f"✓ {name}: every check in this cell passes.")


@contextmanager
def once_written() -> Iterator[None]:
    """Run a demonstration of the learner's code, or say in one line what it is waiting for."""
    try:
        yield
    except Exception as error:
        failure = explain(error)
        if isinstance(failure, NotWritten):
            print(f"○ {failure} Run this cell again once it is.")
        elif isinstance(error, NameError) and _raised_by_the_cell(error):
            print(f"○ This cell needs `{error.name}` from a cell above, which has not run yet.")
        else:
            raise failure from error


def _raised_by_the_cell(error: BaseException) -> bool:
    """Whether the error came from the cell's own lines, not from a function that they call."""
    line = last_line(error, lambda _: True)
    return line is not None and line.name == "<module>"
