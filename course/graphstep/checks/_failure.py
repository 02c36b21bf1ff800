"""The exceptions that checks raise, which a notebook shows without a traceback."""

import linecache
import textwrap
import traceback

LEARNER_MODULE = "__main__"


class CheckFailed(AssertionError):
    """A failed check: a headline above labelled rows such as called, expected and found."""

    def __init__(self, headline: str, **rows: str | None) -> None:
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


def stub_behind(error: BaseException) -> str | None:
    """The name of the unwritten function that raised `error`, if that is what happened."""
    # Torch raises NotImplementedError too, but always with a message; a stub has none.
    if not isinstance(error, NotImplementedError) or error.args:
        return None
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return frame.f_code.co_qualname


def explain(error: BaseException, called: str | None = None) -> CheckFailed:
    """Turn an error from the learner's code into a short failure that points at their line."""
    if isinstance(error, CheckFailed):
        return error
    if stub := stub_behind(error):
        return NotWritten(stub)

    where = hint = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == LEARNER_MODULE:
            code = frame.f_code
            in_cell = code.co_name == "<module>"
            line = linecache.getline(code.co_filename, number).strip()
            where = f"{'this cell' if in_cell else code.co_qualname}, line {number}: {line}"
            undefined = in_cell and isinstance(error, NameError)
            hint = "Run the cells above this one first." if undefined else None
    raised = f"{type(error).__name__}: {textwrap.shorten(str(error), 400)}".removesuffix(": ")
    return CheckFailed("The code stopped.", called=called, raised=raised, where=where, hint=hint)
