"""One page for each student: their marks, the hints they have earned, and their notebook."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from graphgrade.assignment.generate import Question
from graphgrade.course import Course
from graphgrade.execution import Reason
from graphgrade.files import RECEIPT
from graphgrade.files.outputs import ANYTHING, Outputs
from graphgrade.gradebook.results import ClassResults, StudentResult
from graphgrade.repair.submission import read_receipt, read_submission
from graphgrade.reports._markup import TEMPLATES
from graphgrade.reports._notebook import saved_outputs, visible_cells
from graphgrade.reports.failures import Check, failed_check


@dataclass(frozen=True)
class QuestionFeedback:
    """What a student is told about one question."""

    question: Question
    score: float | None
    comment: str
    reason: str = ""
    check: Check | None = None

    @property
    def verdict(self) -> str:
        if self.score is None:
            return "waiting"
        return "full" if self.score >= self.question.points else "part" if self.score else "none"


def feedback_by_question(
    results: ClassResults, student: StudentResult
) -> Iterator[QuestionFeedback]:
    templates = {template.name: template for template in results.assignment.notebooks}
    tests = student.record.tests if student.record else {}
    for question in results.questions:
        score, comment = student.marks.get(question.key), student.comments.get(question.key, "")
        mark = tests.get(question.notebook, {}).get(question.name)
        if mark and (score is None or score < question.points) and mark.score < mark.max_score:
            check = failed_check(templates[question.notebook], question.name, mark)
            yield QuestionFeedback(question, score, comment, mark.reason or "", check)
        else:
            is_news = mark and mark.reason == Reason.PASSED_ALONE and score == question.points
            yield QuestionFeedback(question, score, comment, Reason.PASSED_ALONE if is_news else "")


def render_feedback(course: Course, results: ClassResults, student: StudentResult) -> str:
    assignment = results.assignment
    folder = course.submitted(assignment.name, student.submission)
    theirs = read_submission(folder, course.directory).files
    saved, files = saved_outputs(theirs), {**theirs, **assignment.files}
    notebooks = {}
    for template in assignment.notebooks:
        graded = course.autograded(assignment.name, student.submission) / f"{template.name}.ipynb"
        if graded.exists():
            cells = visible_cells(graded, template, assignment.notebooks, saved, files)
            notebooks[template.name] = list(cells)
    page = TEMPLATES.get_template("feedback.html").render(
        assignment=assignment.name,
        points=results.points,
        student=student,
        questions={
            result.question.key: result for result in feedback_by_question(results, student)
        },
        notebooks=notebooks,
    )
    return page.encode(errors="replace").decode()  # JSON can hold half of an emoji.


def exchange_name(course: Course, results: ClassResults, student: StudentResult) -> str | None:
    """The exchange delivers only a page that is named after a notebook as the student named it."""
    folder = course.submitted(results.assignment.name, student.name)
    names = sorted(path.stem for path in folder.glob("[!.]*.ipynb"))
    if not names or len(read_receipt(folder)) < len(RECEIPT):
        return None
    first = results.assignment.notebooks[0].name
    return f"{first if first in names else names[0]}.html"


def write_feedback(
    course: Course,
    results: ClassResults,
    student: StudentResult,
    outputs: Outputs,
    *,
    like_nbgrader: bool = False,
) -> Path:
    """Write a graded student's page. nbgrader's commands name it after the first notebook."""
    assignment = results.assignment
    folder = course.feedback(assignment.name, student.name)
    name = f"{assignment.notebooks[0].name if like_nbgrader else assignment.name}.html"
    files = {}
    if deliverable := exchange_name(course, results, student):
        name, files = deliverable, read_receipt(course.submitted(assignment.name, student.name))
    files[name] = render_feedback(course, results, student).encode()
    outputs.write({folder / file: data for file, data in files.items()}, ANYTHING)
    # An earlier page under another name would go out too, and nbgrader's shows the hidden tests.
    usual = {assignment.name, *(template.name for template in assignment.notebooks)}
    for page in folder.glob("*.html"):
        if page.name != name and (page.stem in usual or outputs.is_ours(page)):
            outputs.make_room(page, None, ANYTHING)
            page.unlink()
    return folder / name
