"""What grading found for each submission, kept in the gradebook beside nbgrader's own tables.

A record is written in the transaction that writes its marks, so the two always agree.
"""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbgrader import api
from sqlalchemy import Select, select

from graphgrade.assignment.cells import grade_id, points
from graphgrade.assignment.generate import Assignment
from graphgrade.errors import GraphgradeError
from graphgrade.execution import TestResult
from graphgrade.execution.configuration import limits
from graphgrade.files import CLUTTER, digest, entries
from graphgrade.gradebook.database import RECORDS, has_table, put
from graphgrade.settings import Graphgrade

VERSION = 2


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
    tests: dict[str, dict[str, TestResult]] = field(default_factory=dict)
    answers: dict[str, dict[str, str]] = field(default_factory=dict)
    """Digests of the work under each mark, to notice when a resubmission changes it."""
    blank: bool = False
    """Not one answer is written."""
    recheck: list[str] = field(default_factory=list)
    """Manual marks, as `notebook/grade_id`, whose answer or test result has changed since."""
    version: int = VERSION

    def fail(self, notebook: str, cause: str) -> None:
        """The grader could not grade this notebook, which says nothing about the student's work."""
        self.problems.append(f"{notebook} is not graded: {cause}")
        self.ungraded.append(notebook)
        self.retry = True

    @property
    def attention(self) -> list[str]:
        """Every reason why this submission needs attention; empty when its marks stand."""
        tests = {f"{notebook}/{cell}" for notebook, cells in self.tests.items() for cell in cells}
        return self.problems + [
            f"{cell}: the answer changed after it was marked by hand"
            + ", or the test now gives another score" * (cell in tests)
            for cell in self.recheck
        ]


def tests_digest(root: Path, assignment: Assignment, settings: Graphgrade) -> str:
    """Changes with whatever can change a mark, and not with prose or model answers."""
    cells = [
        (
            template.name,
            slot.cell.source,
            slot.cell.metadata.get("tags"),
            (grade_id(slot.cell), points(slot.cell)),
        )
        for template in assignment.notebooks
        for slot in template.slots
        if slot.grade_id or slot.cell.cell_type == "code"
    ]
    rules: list[object] = [limits(settings), settings.readable, settings.environment]
    rules += [_listing(root / folder) for folder in settings.readable]
    rules += [sanitiser.code for sanitiser in assignment.sanitisers]
    return digest(assignment.fixed_files, repr(cells), repr(rules))


def _listing(path: Path) -> list[tuple[str, int, int]]:
    """Sizes and dates stand for the contents of shared data, which may be too large to read."""
    below = entries(path, list(CLUTTER)) if path.is_dir() else [("", path)]
    files = {name: file.stat() for name, file in below if file.is_file()}
    return [(name, about.st_size, about.st_mtime_ns) for name, about in files.items()]


def submissions_of(assignment: str) -> Select:
    return (
        select(api.SubmittedAssignment)
        .join(api.SubmittedAssignment.assignment)
        .where(api.Assignment.name == assignment)
    )


def by_cell(table: type[api.Grade] | type[api.Comment], assignment: str) -> Select:
    """Selects the student, the notebook and the cell of each of an assignment's rows."""
    return (
        select(api.SubmittedAssignment.student_id, api.Notebook.name, api.BaseCell.name)
        .select_from(table)
        .join(table.cell)
        .join(table.notebook)
        .join(api.SubmittedNotebook.notebook)
        .join(api.SubmittedNotebook.assignment)
        .join(api.Notebook.assignment)
        .where(api.Assignment.name == assignment)
    )


def load_records(gradebook: api.Gradebook, assignment: str) -> dict[str, Record]:
    """The record of each student whose submission graphgrade has seen, by student id."""
    if not has_table(gradebook, RECORDS):
        return {}
    recheck = defaultdict(list)
    # Formgrader clears this flag when the mark is entered again.
    for student, notebook, cell in gradebook.db.execute(
        by_cell(api.Grade, assignment)
        .where(api.Grade.needs_manual_grade, api.Grade.manual_score.is_not(None))
        .order_by(api.Notebook.name, api.BaseCell.name)
    ):
        recheck[student].append(f"{notebook}/{cell}")
    bodies = gradebook.db.execute(
        submissions_of(assignment)
        .with_only_columns(api.SubmittedAssignment.student_id, RECORDS.c.body)
        .join(RECORDS, RECORDS.c.submission_id == api.SubmittedAssignment.id)
        .order_by(api.SubmittedAssignment.student_id)
    )
    return {student: _decode(body, recheck[student]) for student, body in bodies}


def save_record(
    gradebook: api.Gradebook, submission: api.SubmittedAssignment, record: Record
) -> None:
    """Add the record to the open transaction; the caller commits it along with the marks."""
    body = asdict(record)
    del body["recheck"]
    put(gradebook, RECORDS, submission.id, json.dumps(body))


def _decode(text: str, recheck: list[str]) -> Record:
    body = json.loads(text)
    if body["version"] > VERSION:
        raise GraphgradeError("The gradebook was written by a newer graphgrade. Upgrade this one.")
    body["tests"] = {
        notebook: {name: TestResult(**mark) for name, mark in marks.items()}
        for notebook, marks in body["tests"].items()
    }
    return Record(**body, recheck=recheck)
