"""Reads a class's marks and comments in a few queries; nbgrader's objects make dozens a student."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from nbgrader import api
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from graphgrade.gradebook.records import by_cell, submissions_of

Key = tuple[str, str]
"""A notebook's name and a cell's grade id."""


@dataclass
class Marks:
    """One submission's rows. A question that has no mark yet is absent from `scores`."""

    submission: api.SubmittedAssignment | None = None
    scores: dict[Key, float] = field(default_factory=dict)
    automatic: set[Key] = field(default_factory=set)
    """The scores that no marker gave."""
    comments: dict[Key, str] = field(default_factory=dict)


def load_marks(gradebook: api.Gradebook, assignment: str) -> dict[str, Marks]:
    marks: dict[str, Marks] = defaultdict(Marks)
    grade, comment = api.Grade, api.Comment
    for submission in gradebook.db.scalars(submissions_of(assignment)):
        marks[submission.student_id].submission = submission
    for student, notebook, cell, score, manual in gradebook.db.execute(
        by_cell(grade, assignment)
        .add_columns(grade.score, grade.manual_score)
        .where(grade.manual_score.is_not(None) | grade.auto_score.is_not(None))
        .where(~grade.needs_manual_grade)
    ):
        marks[student].scores[notebook, cell] = score
        if manual is None:
            marks[student].automatic.add((notebook, cell))
    for student, notebook, cell, text in gradebook.db.execute(
        by_cell(comment, assignment).add_columns(comment.comment).where(comment.comment != "")
    ):
        marks[student].comments[notebook, cell] = text
    return marks


def has_due_date(gradebook: api.Gradebook, assignment: str) -> bool:
    return bool(gradebook.db.scalar(select(api.Assignment.duedate).filter_by(name=assignment)))


def save_penalties(
    gradebook: api.Gradebook, assignment: str, penalties: Mapping[str, Mapping[str, float]]
) -> None:
    """Copy late penalties, by student and notebook, to where nbgrader's own tools read them."""
    notebooks = selectinload(api.SubmittedAssignment.notebooks)
    for submission in gradebook.db.scalars(submissions_of(assignment).options(notebooks)):
        if (theirs := penalties.get(submission.student_id)) is not None:
            for notebook in submission.notebooks:
                notebook.late_submission_penalty = theirs.get(notebook.name)
    gradebook.db.commit()
