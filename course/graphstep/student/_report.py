"""The table that a check prints, in a terminal or under a cell."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from graphstep.student._folder import shown

PENDING = "dark_orange3"  # Yellow cannot be read on a light theme.


class Status(Enum):
    PASSED = "✓ passes", "green"
    FAILED = "✗ fails", "red"
    NOT_WRITTEN = "○ not written", PENDING
    ANSWERED = "✓ answered", "blue"
    UNANSWERED = "○ unanswered", PENDING


@dataclass
class Exercise:
    name: str
    points: float = 0
    status: Status = Status.PASSED
    message: str = ""


@dataclass(frozen=True)
class Verdict:
    """True if every test passed. As a cell's last value it adds nothing to the table."""

    passed: bool

    def __bool__(self) -> bool:
        return self.passed

    def _ipython_display_(self) -> None:
        pass


@dataclass(frozen=True)
class Report:
    path: Path
    exercises: list[Exercise]
    notes: list[str]

    def named(self, *statuses: Status) -> list[str]:
        return [exercise.name for exercise in self.exercises if exercise.status in statuses]

    @property
    def passing(self) -> int:
        return len(self.named(Status.PASSED))

    @property
    def passed(self) -> bool:
        return not self.named(Status.FAILED, Status.NOT_WRITTEN)

    def __rich_console__(self, *_: object) -> Iterator[RenderableType]:
        yield Text(f"\n{shown(self.path)}", style="bold")
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        table.add_column("Exercise", overflow="fold")
        table.add_column("Points", justify="right")
        table.add_column("Result", no_wrap=True)
        for exercise in self.exercises:
            result = Text.assemble(exercise.status.value)
            table.add_row(Text(exercise.name), f"{exercise.points:g}", result)
        yield table
        yield Text()
        for exercise in self.exercises:
            if exercise.status is Status.FAILED:
                yield Text.assemble((f"✗ {exercise.name}: ", "red"), exercise.message, "\n")
        yield from map(Text, self.notes)
        if blank := self.named(Status.UNANSWERED):
            yield Text(f"Written questions with no answer yet: {', '.join(blank)}.", PENDING)
        if tested := self.named(Status.PASSED, Status.FAILED, Status.NOT_WRITTEN):
            yield Text.assemble(
                (f"{self.passing} of {len(tested)} coding exercises pass.", "bold"),
                " The grader also runs hidden tests, on other inputs.",
            )


def console() -> Console:
    """Under a cell too the output is plain coloured text, which follows JupyterLab's theme."""
    in_kernel = type(sys.stdout).__module__.startswith("ipykernel")
    return Console(
        force_jupyter=False,
        force_terminal=in_kernel or None,
        color_system="256" if in_kernel else "auto",
        legacy_windows=False if in_kernel else None,
        width=100 if in_kernel else None,
        markup=False,
        emoji=False,
        highlight=False,
    )
