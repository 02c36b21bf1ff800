"""What nbgrader's commands, and so Formgrader's buttons, do in a course that uses graphgrade."""

import fnmatch
from collections.abc import Callable

from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.exchange.default import ExchangeReleaseFeedback
from nbgrader.utils import temp_attrs

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files.outputs import Outputs
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.reading import load_results
from graphgrade.gradebook.register import register
from graphgrade.gradebook.results import ClassResults, StudentResult
from graphgrade.grading import batch
from graphgrade.grading.grader import load_grader
from graphgrade.release.publish import generate_without_leaks, refuse_strays
from graphgrade.reports.feedback import exchange_name, write_feedback
from graphgrade.settings import read_settings


def autograde(converter: Autograde, course: Course, original: Callable) -> None:
    if not converter.config.Execute.get("enabled", True):
        return original()  # --no-execute asks for the saved outputs to be believed.
    held = []
    for name in _assignments(course):
        grader = load_grader(course, name)
        grader.converter.create_student = converter.create_student
        summary = batch.grade(grader, force=converter.force)
        for student, result in summary.results.items():
            is_news = student in summary.graded or result.is_held
            state = result.status if is_news else "unchanged"
            converter.log.info("%s for %s: %s", name, student, state)
            notes = result.record.notes if result.record else []
            for line in (result.reasons if result.is_held else []) + notes:
                converter.log.warning("%s: %s", student, line)
        for note in summary.notes:
            converter.log.warning("%s", note)
        held += summary.held
    if held:
        raise GraphgradeError(f"These submissions need attention: {', '.join(held)}.")


def generate_assignment(converter: GenerateAssignment, course: Course, original: Callable) -> None:
    """nbgrader generates as ever, once the source is known to leak nothing."""
    outputs = Outputs(course, releasing=True)
    for name in _assignments(course):
        assignment = generate_without_leaks(course, name, read_settings(course))
        if converter.force or not course.release(name).exists():
            refuse_strays(course, assignment, outputs)
            outputs.make_room_in(course.release(name), assignment.release_files())
            if not converter.no_database:
                with course.lock(), open_gradebook(course) as gradebook:
                    # With submissions in, nbgrader would meet a new cell by deleting the release.
                    known = name in {each.name for each in gradebook.assignments}
                    if converter.create_assignment or known:
                        register(gradebook, assignment)
    for note in outputs.notes:
        converter.log.warning("%s", note)
    original()


def generate_feedback(converter: GenerateFeedback, course: Course, _: Callable) -> None:
    """nbgrader's own page prints the hidden tests, and a failure deletes the earlier one."""
    outputs, stale = Outputs(course), []
    for name in _assignments(course):
        results = load_results(course, name)
        for student in _students(course, results):
            if not student.record:
                stale.append(student)
                continue
            with temp_attrs(course.directory, assignment_id=name, student_id=student.name):
                graded = course.autograded(name, student.submission)
                converter.notebooks = sorted(map(str, graded.glob("*.ipynb")))
                converter.run_pre_convert_hook()
                page = write_feedback(course, results, student, outputs, like_nbgrader=True)
                converter.set_permissions(name, student.name)
                converter.run_post_convert_hook()
            converter.log.info("Wrote %s", course.relative(page))
    for note in outputs.notes:
        converter.log.warning("%s", note)
    _refuse_stale(stale, "Their earlier pages are kept")


def release_feedback(app: ExchangeReleaseFeedback, course: Course, original: Callable) -> None:
    """nbgrader stops at the first page that it has no address for."""
    stale, delivered = [], 0
    for name in _assignments(course):
        results = load_results(course, name)
        for student in _students(course, results):
            if not student.record:
                stale.append(student)
            elif not (page := exchange_name(course, results, student)):
                app.log.warning(
                    "%s did not hand in a notebook through the exchange: send them the page in %s.",
                    student.name,
                    course.relative(course.feedback(name, student.name)),
                )
            elif not (course.feedback(name, student.name) / page).exists():
                app.log.warning("%s has no feedback yet: generate it first.", student.name)
            else:
                with temp_attrs(app.coursedir, assignment_id=name, student_id=student.name):
                    original()
                delivered += 1
    _refuse_stale(stale, "Their pages were not released")
    if not delivered:
        raise GraphgradeError("No feedback was released: there is no page to deliver.")


def _assignments(course: Course) -> list[str]:
    """nbgrader takes a pattern wherever it takes an assignment."""
    pattern = course.directory.assignment_id
    return fnmatch.filter(course.assignments(), pattern) or [pattern]


def _students(course: Course, results: ClassResults) -> list[StudentResult]:
    chosen = course.select(results.submissions, results.assignment.name)
    return [student for student in results.students if student.submission in chosen]


def _refuse_stale(students: list[StudentResult], outcome: str) -> None:
    if students:
        names = ", ".join(student.name for student in students)
        raise GraphgradeError(f"The marks of {names} are not current: grade again. {outcome}.")
