"""Rule out a library routine that would do the exercise for the learner."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from graphstep.checks._failure import CheckFailed


@contextmanager
def without(*shortcuts: Any, hint: str | None = None) -> Iterator[None]:
    """Fail if any of these functions, classes or modules runs inside the block.

    Calls are watched, not names, so an alias is caught and a mention in a comment is not.
    """
    names = {_full_name(shortcut): shortcut.__name__ for shortcut in shortcuts}
    seen: set[CodeType] = set()
    used: list[str] = []
    outer = sys.getprofile()

    def watch(frame: FrameType, event: Any, argument: Any) -> None:
        if outer:
            outer(frame, event, argument)
        if event == "call" and frame.f_code not in seen:
            seen.add(frame.f_code)
            running = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}."
        elif event == "c_call" and argument.__module__:
            running = f"{argument.__module__}.{argument.__name__}."
        else:
            return
        used.extend(name for prefix, name in names.items() if running.startswith(prefix))

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(outer)
    if used:
        raise CheckFailed(
            "This exercise asks for your own version.",
            expected=f"no call to {used[0]}",
            found=f"your code calls {used[0]}",
            hint=hint,
        )


def _full_name(shortcut: Any) -> str:
    """The dotted name that starts the name of everything defined inside `shortcut`."""
    if inspect.ismodule(shortcut):
        return f"{shortcut.__name__}."
    name = shortcut.__name__ if inspect.isbuiltin(shortcut) else shortcut.__qualname__
    return f"{shortcut.__module__}.{name}."
