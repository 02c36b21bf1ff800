"""What grading found for each submission, kept in the gradebook beside nbgrader's own tables.

A record is written in the transaction that writes its marks, so the two always agree.
"""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field

from nbgrader.api import (
    Assignment,
    BaseCell,
    Grade,
    Gradebook,
    Notebook,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy import Column, MetaData, Select, String, Table, Text, inspect, select

from graphgrade.errors import GraphgradeError

VERSION = 1

RECORDS = Table(
    "graphgrade_record",
    MetaData(),
    Column("submission_id", String(32), primary_key=True),
    Column("body", Text, nullable=False),
)


@dataclass(frozen=True)
class TestMark:
    """One test cell's result. `failed_line` counts from 1 in the instructor's cell."""

    __test__ = False  # Not a class of tests, whatever pytest makes of the name.

    score: float
    max_score: float
    failed_line: int | None = None
    reason: str | None = None


@dataclass
class Record:
    """One student's graded submission. `tests` and `answers` go by notebook, then by grade id."""

    student: str
    files_digest: str = ""
    tests_digest: str = ""
    """Digests of the submitted files, and of all that they were graded against."""
    notes: list[str] = field(default_factory=list)
    """What was repaired, chosen or stopped at a limit."""
    problems: list[str] = field(default_factory=list)
    """Why the marks cannot be used until someone has looked."""
    ungraded: list[str] = field(default_factory=list)
    """Notebooks that were missing, unreadable or could not be run. They have no marks until the
    problem is accepted, and then count 0."""
    accepted: list[str] = field(default_factory=list)
    """Problems that the instructor has seen and let stand."""
    retry: bool = False
    """The grader itself failed, so the next run tries again."""
    tests: dict[str, dict[str, TestMark]] = field(default_factory=dict)
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    """Digests of the work under each mark, to notice when a resubmission changes it."""
    recheck: list[str] = field(default_factory=list)
    """Manual marks, as `notebook/grade_id`, whose answer has changed since they were given."""

    @property
    def attention(self) -> list[str]:
        """Every reason why this submission needs attention; empty when its marks stand."""
        return self.problems + [
            f"{cell}: the answer changed after it was marked by hand" for cell in self.recheck
        ]

    @property
    def status(self) -> str:
        return "needs attention" if self.attention else "graded"


def submissions_of(assignment: str) -> Select:
    return (
        select(SubmittedAssignment)
        .join(SubmittedAssignment.assignment)
        .where(Assignment.name == assignment)
    )


def load_records(gradebook: Gradebook, assignment: str) -> dict[str, Record]:
    """The record of each student whose submission graphgrade has seen, by student id."""
    if not inspect(gradebook.db.connection()).has_table(RECORDS.name):
        return {}
    bodies = gradebook.db.execute(
        select(SubmittedAssignment.student_id, RECORDS.c.body)
        .join(RECORDS, RECORDS.c.submission_id == SubmittedAssignment.id)
        .join(SubmittedAssignment.assignment)
        .where(Assignment.name == assignment)
        .order_by(SubmittedAssignment.student_id)
    )
    recheck = marks_to_recheck(gradebook, assignment)
    return {student: _decode(body, recheck[student]) for student, body in bodies}


def marks_to_recheck(gradebook: Gradebook, assignment: str) -> dict[str, list[str]]:
    """By student, the manual marks that wait for another look. Formgrader clears this flag."""
    marks = defaultdict(list)
    for student, notebook, cell in gradebook.db.execute(
        select(SubmittedAssignment.student_id, Notebook.name, BaseCell.name)
        .select_from(Grade)
        .join(Grade.cell)
        .join(Grade.notebook)
        .join(SubmittedNotebook.notebook)
        .join(SubmittedNotebook.assignment)
        .join(Notebook.assignment)
        .where(Assignment.name == assignment)
        .where(Grade.needs_manual_grade, Grade.manual_score.is_not(None))
        .order_by(Notebook.name, BaseCell.name)
    ):
        marks[student].append(f"{notebook}/{cell}")
    return marks


def save_record(gradebook: Gradebook, submission: SubmittedAssignment, record: Record) -> None:
    """Add the record to the open transaction; the caller commits it along with the marks."""
    body = {"version": VERSION, **asdict(record)}
    del body["recheck"]
    RECORDS.create(gradebook.db.connection(), checkfirst=True)
    gradebook.db.execute(RECORDS.delete().where(RECORDS.c.submission_id == submission.id))
    gradebook.db.execute(
        RECORDS.insert(), {"submission_id": submission.id, "body": json.dumps(body)}
    )


def _decode(text: str, recheck: list[str]) -> Record:
    body = json.loads(text)
    if body.pop("version") > VERSION:
        raise GraphgradeError("The gradebook was written by a newer graphgrade. Upgrade this one.")
    body["tests"] = {
        notebook: {name: TestMark(**mark) for name, mark in marks.items()}
        for notebook, marks in body["tests"].items()
    }
    return Record(**body, recheck=recheck)
