"""The words for what happened in a run: one note for each cause, however many cells it met."""

from collections.abc import Sequence
from dataclasses import asdict

from graphgrade.execution.jobs import Limits, Reason

MOST_NAMED_CELLS = 3
STOPPED = {
    Reason.INPUT: "asked for keyboard input, and nobody is there to type",
    Reason.CRASHED: "ended the Python process",
    Reason.CELL_TIME: "{was} stopped at the time limit of {cell_seconds:g} s for a cell",
    Reason.NOTEBOOK_TIME: (
        "{was} stopped at the time limit of {notebook_seconds:g} s for a notebook; "
        "the cells below did not run"
    ),
    Reason.DEADLINE: "{was} stopped early, to leave time for the other questions",
    Reason.MEMORY: "{was} stopped at the memory limit of {memory_mb:g} MB",
    Reason.DISK: "{was} stopped at the disk limit of {disk_mb:g} MB",
    Reason.FILE_SIZE: "{was} stopped at the file size limit of {file_mb:g} MB",
    Reason.PROCESSES: "{was} stopped at the limit of {processes} processes and threads",
}
OUTPUT_CUT = (
    "had output cut at the output limit of {cell_output_characters:,} characters for a cell "
    "and {notebook_output_mb:g} MB for a notebook"
)
INSTALL_SKIPPED = "tried to install software, which was skipped"
WENT_ON = (
    "had a line that needs a missing package, file or magic; the lines below it were still run"
)
TOO_MANY_POINTS = "ended in a number above the points, and got 0"


def note(cause: str, cells: Sequence[str], limits: Limits) -> str:
    """A sentence that says `cause` of the cells with these names."""
    names = list(cells)
    if len(names) > MOST_NAMED_CELLS:
        names[MOST_NAMED_CELLS - 1 :] = [f"{len(names) - MOST_NAMED_CELLS + 1} more"]
    *others, last = names
    subject = f"Cells {', '.join(others)} and {last}" if others else f"Cell {last}"
    return f"{subject} {cause.format(was='were' if others else 'was', **asdict(limits))}."
