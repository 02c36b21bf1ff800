"""Writes results to the gradebook, one whole submission at a time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from nbgrader import api
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from graphgrade.assignment.generate import Assignment
from graphgrade.gradebook.accepting import accept_problems
from graphgrade.gradebook.records import Record, load_records, save_record
from graphgrade.gradebook.register import Layout, add_missing_rows, register


class Store:
    """Saves with one commit a submission, where nbgrader's `SaveAutoGrades` makes one a cell."""

    def __init__(self, gradebook: api.Gradebook, assignment: Assignment) -> None:
        self.gradebook = gradebook
        self.layouts = register(gradebook, assignment)
        self.assignment_id = gradebook.find_assignment(assignment.name).id
        self.records = load_records(gradebook, assignment.name)

    @contextmanager
    def saving(
        self,
        record: Record,
        timestamp: datetime | None,
        no_response: Mapping[str, set[str]],
        earlier: dict[str, dict[str, str]],
    ) -> Iterator[None]:
        """Commit when the block ends. Killed before, this leaves the old record as it was.

        `earlier` has the digests of the answers that any manual marks were given for.
        """
        submission, previous = self._submission(record.student), self.records.get(record.student)
        submission.timestamp = timestamp
        if previous and previous.files_digest == record.files_digest:
            record.accepted = previous.accepted
            # With the same files, a digest can differ only through an edit to the source.
            earlier = earlier | {n: d for n, d in record.answers.items() if n in previous.tests}
        for notebook in submission.notebooks:
            layout = self.layouts[notebook.notebook_id]
            blank = no_response.get(layout.name, set())
            _enter_marks(notebook, layout, record, blank, earlier.get(layout.name, {}))
            if record.problems or previous and previous.problems:
                notebook.flagged = bool(record.problems)
        record.answers = earlier | record.answers
        self.gradebook.db.flush()
        if record.problems and set(record.problems) <= set(record.accepted):
            accept_problems(submission, record)
        save_record(self.gradebook, submission, record)
        yield
        self.gradebook.db.commit()

    def _submission(self, student: str) -> api.SubmittedAssignment:
        db = self.gradebook.db
        notebooks = selectinload(api.SubmittedAssignment.notebooks)
        submission = db.scalar(
            select(api.SubmittedAssignment)
            .filter_by(assignment_id=self.assignment_id, student_id=student)
            .options(notebooks.selectinload(api.SubmittedNotebook.grades))
            .options(notebooks.selectinload(api.SubmittedNotebook.comments))
        )
        if submission is None:
            if not db.scalar(select(api.Student.id).filter_by(id=student)):
                db.add(api.Student(id=student))
            submission = api.SubmittedAssignment(
                assignment_id=self.assignment_id, student_id=student
            )
            db.add(submission)
        add_missing_rows(submission, self.layouts)
        return submission


def _enter_marks(
    notebook: api.SubmittedNotebook,
    layout: Layout,
    record: Record,
    blank: set[str],
    earlier: dict[str, str],
) -> None:
    tests, answers = record.tests.get(layout.name, {}), record.answers.get(layout.name)
    for grade in notebook.grades:
        name = layout.grades[grade.cell_id]
        # A mark that overrode a faulty test may not be wanted over the corrected one.
        retested = name in tests and tests[name].score not in (grade.auto_score, grade.manual_score)
        grade.auto_score = tests[name].score if name in tests else 0 if name in blank else None
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif retested or answers is not None and answers[name] != earlier.get(name):
            grade.needs_manual_grade = True
    for comment in notebook.comments:
        comment.auto_comment = "No response." if layout.comments[comment.cell_id] in blank else None
