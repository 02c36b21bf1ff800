"""What went wrong in a learner's code, in words that a notebook shows without a traceback."""

import textwrap
import traceback
from collections.abc import Callable
from typing import Any

LEARNER_MODULE = "__main__"


class CheckFailed(AssertionError):
    """A failed check: a headline above labelled rows such as called, expected and found."""

    def __init__(self, headline: str, **rows: str | None) -> None:
        self.headline, self.rows = headline, rows
        lines = [f"  {label:<9} {text}" for label, text in rows.items() if text]
        super().__init__("\n".join([headline, *lines]))

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the traceback."""
        return f"✗ {self}".splitlines()


class NotWritten(CheckFailed):
    """The answer is still the stub that was handed out."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not written yet.")

    def _render_traceback_(self) -> list[str]:
        return [f"○ {self}"]


class ArgumentChanged(CheckFailed):
    """A call changed an argument that it should have left alone."""

    reason = "CHANGED_ARGUMENT"  # The name under which graphgrade reports it.

    def __init__(self, name: str) -> None:
        super().__init__(f"The call changed its argument `{name}`.", hint="Work on a copy.")


class NotDefined(CheckFailed):
    """The answer's cell has not run to its end."""

    reason = "NOT_DEFINED"

    def __init__(self, name: str) -> None:
        super().__init__(f"`{name}` is not defined.", hint="Run the cells above this one first.")


def not_written(error: BaseException) -> NotWritten | None:
    """The failure to report, if `error` came from a function that is still a stub."""
    # Torch raises NotImplementedError too, but always with a message; a stub has none.
    if not isinstance(error, NotImplementedError) or error.args:
        return None
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return NotWritten(frame.f_code.co_qualname)


def last_line(error: BaseException, within: Callable[[Any], bool]) -> traceback.FrameSummary | None:
    """The last line that `error` passed through, of the code whose globals `within` accepts."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if within(frame.f_globals):
            return traceback.FrameSummary(
                frame.f_code.co_filename, number, frame.f_code.co_qualname
            )
    return None


def raised(error: BaseException, place: str = "") -> str:
    """The error's type and message in one line."""
    return f"{type(error).__name__}{place}: {textwrap.shorten(str(error), 400)}".removesuffix(": ")


def explain(
    error: BaseException, called: str | None = None, hint: str | None = None
) -> CheckFailed:
    """Turn an error from the learner's code into a short failure that points at their line."""
    if failure := error if isinstance(error, CheckFailed) else not_written(error):
        return failure
    where = None
    if line := last_line(error, lambda names: names.get("__name__") == LEARNER_MODULE):
        in_cell = line.name in ("<module>", "_")  # A test is a function named `_`.
        where = f"{'this cell' if in_cell else line.name}, line {line.lineno}: {line.line}"
        if in_cell and isinstance(error, NameError):
            hint = "Run the cells above this one first."
    rows = {"called": called, "raised": raised(error), "where": where, "hint": hint}
    return CheckFailed("The code stopped.", **rows)
