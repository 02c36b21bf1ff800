"""Where each student stands: the one view of the gradebook behind feedback, report and export."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from nbgrader import api
from sqlalchemy import Select, select

from graphgrade.collect.ledger import Ledger
from graphgrade.collect.roster import Person, absent
from graphgrade.course import Course
from graphgrade.grading.batch import examiner_for
from graphgrade.grading.lateness import LatePenalties
from graphgrade.records import Record, load_records, submissions_of
from graphgrade.release.generate import Assignment

Key = tuple[str, str]
"""A notebook's name and a cell's grade id."""


class Status(StrEnum):
    GRADED = "graded"
    UNMARKED = "manual marking unfinished"
    ATTENTION = "needs attention"
    NOT_GRADED = "not graded"
    MISSING = "not handed in"


@dataclass(frozen=True)
class Question:
    notebook: str
    name: str
    points: float
    by_hand: bool
    label: str
    """The name, with the notebook's in front when the assignment has several."""

    @property
    def key(self) -> Key:
        return self.notebook, self.name


@dataclass
class Standing:
    """One student's marks. A question that has no mark yet is absent from `marks`."""

    person: Person
    status: Status
    reasons: list[str] = field(default_factory=list)
    record: Record | None = None
    marks: dict[Key, float] = field(default_factory=dict)
    comments: dict[Key, str] = field(default_factory=dict)
    penalty: float = 0
    late: bool = False

    @property
    def name(self) -> str:
        """The id, which commands take, or the roster's name for someone who has none yet."""
        return self.person.id or self.person.label

    @property
    def total(self) -> float:
        """The marks so far, after the late penalty. Final only when the status is graded."""
        return max(0.0, sum(self.marks.values()) - self.penalty)


@dataclass
class Standings:
    assignment: Assignment
    questions: list[Question]
    students: list[Standing]

    @property
    def points(self) -> float:
        return self.assignment.points

    def having(self, *statuses: Status) -> list[Standing]:
        return [student for student in self.students if student.status in statuses]


def load_standings(course: Course, name: str) -> Standings:
    """Everyone who handed in, then everyone on the roster or in the gradebook who did not."""
    examiner = examiner_for(course, name)
    questions = questions_of(examiner.assignment)
    ledger = Ledger.load(course, name)
    with course.gradebook() as gradebook:
        people = ledger.people(gradebook)
        records = load_records(gradebook, name)
        students = {
            student: Standing(people.get(student, Person(id=student)), Status.NOT_GRADED)
            for student in sorted({*course.students(name), *ledger.refused, *records})
        }
        for student, record in records.items():
            if student not in ledger.refused and examiner.is_current(record):
                students[student].record = record
        current = {student: standing for student, standing in students.items() if standing.record}
        LatePenalties(course).refresh(gradebook, name, set(current))
        _read_marks(gradebook, name, current)

    for student, standing in students.items():
        standing.late |= bool(standing.person.seconds_late)
        if student in ledger.refused:
            standing.status, standing.reasons = Status.ATTENTION, [ledger.refused[student]]
        elif not (folder := course.submitted(name, student)).exists():
            standing.reasons = [f"{course.relative(folder)} is gone; put it back to get a mark"]
        else:
            _judge(standing, questions, was_graded=student in records)
    handed_in = [standing.person for standing in students.values()]
    missing = absent(ledger.roster or list(people.values()), handed_in)
    nobody = [Standing(replace(person, seconds_late=0), Status.MISSING) for person in missing]
    return Standings(examiner.assignment, questions, [*students.values(), *nobody])


def questions_of(assignment: Assignment) -> list[Question]:
    questions = []
    for template in assignment.notebooks:
        prefix = f"{template.name}/" if len(assignment.notebooks) > 1 else ""
        for slot in template.slots:
            if slot.is_marked and (name := slot.grade_id):
                points = float(slot.cell.metadata.nbgrader.points)
                label = prefix + name
                questions.append(Question(template.name, name, points, slot.is_manual, label))
    return questions


def _judge(standing: Standing, questions: list[Question], was_graded: bool) -> None:
    if standing.record is None:
        changed = "the files or the tests changed after grading; " if was_graded else ""
        standing.reasons = [f"{changed}run `graphgrade grade`"]
        return
    standing.marks = {q.key: standing.marks[q.key] for q in questions if q.key in standing.marks}
    if standing.record.attention:
        standing.status, standing.reasons = Status.ATTENTION, standing.record.attention
        return
    # The instructor has accepted that a notebook is missing, so it counts as 0.
    standing.marks |= {
        question.key: standing.marks.get(question.key, 0)
        for question in questions
        if question.notebook in standing.record.ungraded
    }
    standing.reasons = [q.label for q in questions if q.key not in standing.marks and q.points]
    standing.status = Status.UNMARKED if standing.reasons else Status.GRADED


def _read_marks(gradebook: api.Gradebook, name: str, students: dict[str, Standing]) -> None:
    """Three queries for the class, where nbgrader's objects would make dozens for each student."""
    grade, comment = api.Grade, api.Comment
    marked = grade.manual_score.is_not(None) | grade.auto_score.is_not(None)
    marks: dict[str, dict[Key, float]] = defaultdict(dict)
    for student, notebook, cell, score in gradebook.db.execute(
        _by_cell(grade, grade.score, name).where(marked, ~grade.needs_manual_grade)
    ):
        marks[student][notebook, cell] = score
    comments: dict[str, dict[Key, str]] = defaultdict(dict)
    for student, notebook, cell, text in gradebook.db.execute(
        _by_cell(comment, comment.comment, name).where(comment.comment != "")
    ):
        comments[student][notebook, cell] = text
    for submission, penalty in gradebook.db.execute(
        submissions_of(name).add_columns(api.SubmittedAssignment.late_submission_penalty)
    ):
        if standing := students.get(student := submission.student_id):
            standing.marks, standing.comments = marks[student], comments[student]
            standing.penalty, standing.late = penalty, submission.total_seconds_late > 0


def _by_cell(table: type[api.Grade] | type[api.Comment], value: Any, name: str) -> Select:
    return (
        select(api.SubmittedAssignment.student_id, api.Notebook.name, api.BaseCell.name, value)
        .select_from(table)
        .join(table.cell)
        .join(table.notebook)
        .join(api.SubmittedNotebook.notebook)
        .join(api.SubmittedNotebook.assignment)
        .join(api.Notebook.assignment)
        .where(api.Assignment.name == name)
    )
