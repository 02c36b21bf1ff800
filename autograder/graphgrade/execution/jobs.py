"""What goes into a run and what comes out of it. All of it pickles, and none of it is a path."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from graphgrade.errors import GraphgradeError

if TYPE_CHECKING:
    from nbformat import NotebookNode

MB = 2**20


@dataclass(frozen=True)
class Limits:
    """What one notebook may use."""

    cell_seconds: float = 60
    notebook_seconds: float = 600
    memory_mb: int = 2048
    cell_output_characters: int = 100_000
    notebook_output_mb: int = 20
    disk_mb: int = 512
    file_mb: int = 256
    processes: int = 256

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if not isinstance(value, int | float) or not value > 0:
                raise GraphgradeError(f"The limit {limit.name} must be above 0, not {value!r}.")


class Reason(StrEnum):
    """Why a test got the score it did. Safe to show: no word of it comes from the submission."""

    PASSED = "passed"
    PASSED_ALONE = "this answer is right, and lost nothing for using an earlier answer that failed"
    PARTIAL = "earned part of the marks"
    FAILED = "a check failed"
    ERROR = "the code raised an error"
    CHANGED_ARGUMENT = "the code changed an argument that it should leave as it is"
    NOT_DEFINED = "the answer is not defined, because its cell stopped or gave it another name"
    NOT_WRITTEN = "the answer is not written yet"
    BAD_VALUE = "the test did not end in a passing value"
    TAMPERED = "the answer changed something that the test relies on"
    INPUT = "the code asked for keyboard input"
    CRASHED = "the code ended the Python process"
    CELL_TIME = "stopped at the time limit for a cell"
    NOTEBOOK_TIME = "stopped at the time limit for a notebook"
    DEADLINE = "stopped early, to leave time for the other questions"
    MEMORY = "stopped at the memory limit"
    DISK = "stopped at the disk limit"
    FILE_SIZE = "stopped at the file size limit"
    PROCESSES = "stopped at the limit on processes and threads"


@dataclass(frozen=True)
class Job:
    """One notebook to run.

    `notebook` is already repaired: its nbgrader metadata and locked cells are the instructor's.
    `solved` is the instructor's copy, or for a student the release. It tells which names the
    answers are meant to define and which the tests may rely on. It never reaches the submission.
    Files are keyed by relative POSIX path, and the instructor's win a clash.
    `deadline` is the `time.time()` by which the run must end, however busy the machine is.
    With `short_of_memory`, the judge's kernel is not kept while another kernel runs.
    `then` is the submission's next notebook, which also gets the files that this one leaves.
    `written` names those among its `student_files`, and they replace the instructor's data.
    """

    key: str
    notebook: NotebookNode
    solved: NotebookNode
    instructor_files: Mapping[str, bytes] = field(default_factory=dict)
    student_files: Mapping[str, bytes] = field(default_factory=dict)
    limits: Limits = Limits()
    deadline: float = math.inf
    then: Job | None = None
    written: Collection[str] = ()
    short_of_memory: bool = False

    @staticmethod
    def in_turn(jobs: Sequence[Job]) -> list[Job]:
        """The first of these jobs, if any, with the others to follow it."""
        return [replace(job, then=next(iter(Job.in_turn(jobs[1:])), None)) for job in jobs[:1]]


@dataclass(frozen=True)
class TestResult:
    """One test cell's marks. `failed_line` counts from 1 in the instructor's cell."""

    __test__ = False  # Not a class of tests, whatever pytest makes of the name.

    score: float
    max_score: float
    failed_line: int | None = None
    reason: str = Reason.PASSED


@dataclass(frozen=True)
class Outcome:
    """A job's executed notebook, sanitised, and its marks by grade id.

    `notes` say what happened, in words fit for the student. `flags` ask for a person's review.
    With `error` set the grader could not run the job, `tests` is empty and no mark is due.
    `imported` names the installed modules that the run had to load for itself.
    `cut_short` says that the job's deadline stopped a cell that its limits would have let go on.
    """

    key: str
    notebook: NotebookNode
    tests: dict[str, TestResult]
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    error: str | None = None
    imported: list[str] = field(default_factory=list)
    cut_short: bool = False
