"""Data, steppers and checks for the Graphstep notebooks.

`graphstep.check()`, `graphstep.submit()` and `graphstep.progress()` work from any cell.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graphstep.student.checking import check
    from graphstep.student.progress import progress
    from graphstep.student.submitting import submit

__all__ = ["check", "progress", "submit"]

_COMMANDS = {"check": "checking", "progress": "progress", "submit": "submitting"}
_SUBPACKAGES = ("algorithms", "checks", "datasets", "links", "training", "widgets")


def __getattr__(name: str) -> Any:
    """Import each part on first use, so that `import graphstep` costs nothing."""
    if name in _COMMANDS:
        return getattr(import_module(f"graphstep.student.{_COMMANDS[name]}"), name)
    if name in _SUBPACKAGES:
        return import_module(f"graphstep.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*_COMMANDS, *_SUBPACKAGES]
