"""The instructor's word that a held mark may stand."""

from nbgrader import api

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.collection import HandIn, save_collection
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.reading import read_results
from graphgrade.gradebook.records import Record, save_record


def accept(course: Course, name: str, students: list[str]) -> dict[str, list[str]]:
    """Let the students' marks stand as they are. Returns what had held each of them."""
    assignment = generate(course, name)
    with course.lock(), open_gradebook(course) as gradebook:
        results = read_results(course, gradebook, assignment)
        chosen = {student: results.submission_of(student) for student in students}
        for student, result in chosen.items():
            if result.blocked:
                raise GraphgradeError(
                    f"Nothing was accepted, as {student} has no mark that could stand: "
                    + "; ".join(result.reasons)
                )
        held = {result.submission: result for result in chosen.values() if result.is_held}
        for student, result in held.items():
            hand_in = results.collection.hand_ins.setdefault(student, HandIn(result.person))
            doubted = [
                each
                for each in results.collection.hand_ins.values()  # A teammate's doubts hold it too.
                if set(each.doubts.values()) & set(result.reasons)
                and (each is hand_in or result.group)
            ]
            doubts = {doubt for each in doubted for doubt in each.doubts.values()}
            hand_in.accepted += [reason for reason in result.reasons if reason not in doubts]
            for each in doubted:
                each.settle_doubts()
            if result.record:
                submission = gradebook.find_submission(name, student)
                accept_problems(submission, result.record)
                for grade in (g for notebook in submission.notebooks for g in notebook.grades):
                    grade.needs_manual_grade &= grade.manual_score is None
                save_record(gradebook, submission, result.record)
        save_collection(gradebook, name, results.collection)
    return {student: s.reasons if s.is_held else [] for student, s in chosen.items()}


def accept_problems(submission: api.SubmittedAssignment, record: Record) -> None:
    """As in nbgrader, a notebook that was never handed in counts 0."""
    if not record.problems:
        return
    for notebook in submission.notebooks:
        notebook.flagged = False
        for grade in notebook.grades:
            if grade.manual_score is None and notebook.name in record.ungraded:
                grade.auto_score, grade.needs_manual_grade = 0, False
    record.accepted = sorted({*record.accepted, *record.problems})
    record.problems, record.retry = [], False
