"""Formgrader's lists of submissions, made to say what `export` would."""

from collections.abc import Callable
from typing import Any

from nbgrader.apps import NbGraderAPI

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.people import Person
from graphgrade.gradebook.reading import load_results
from graphgrade.gradebook.results import Status, StudentResult

Row = dict[str, Any]


def submissions(api: NbGraderAPI, course: Course, original: Callable, assignment: str) -> list[Row]:
    results = _results(course, assignment)
    rows = {row["student"]: row for row in original(assignment)}
    for student in results.keys() - rows.keys():  # A refused upload leaves no folder.
        rows[student] = api.get_submission(assignment, student, ungraded={student})
    return [_corrected(rows[student], results.get(student)) for student in sorted(rows)]


def submission(
    _: NbGraderAPI, course: Course, original: Callable, assignment: str, student: str, **known: Any
) -> Row | None:
    row = original(assignment, student, **known)
    if known or row is None or not row["submitted"]:  # `submissions` corrects its own rows.
        return row
    return _corrected(row, _results(course, assignment).get(student))


def _results(course: Course, assignment: str) -> dict[str, StudentResult]:
    """The page must open while the source is being edited. No mark is final then."""
    try:
        return load_results(course, assignment).submissions
    except GraphgradeError as error:
        return {
            student: StudentResult(Person(id=student), Status.NOT_GRADED, [str(error)])
            for student in course.students(assignment)
        }


def _corrected(row: Row, result: StudentResult | None) -> Row:
    if result is None:
        return row
    # Formgrader has no column for a cause, and shows this one as plain text.
    remarks = ["late"] * result.late
    if result.is_held and (row["autograded"] or result.status is Status.ATTENTION):
        remarks += [f"not final: {'; '.join(result.reasons)}"]
    if remarks:
        shown = ", ".join(filter(None, [row["display_timestamp"], *remarks]))
        row |= {"timestamp": row["timestamp"] or "", "display_timestamp": shown}
    return row | {
        "autograded": row["autograded"] and result.record is not None,
        "needs_manual_grade": result.status is not Status.GRADED,
        "score": result.total,
    }
