"""One page for each student: their marks, the hints they have earned, and their notebook."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from graphgrade.course import Course
from graphgrade.failures import Check, failed_check
from graphgrade.grading.submission import RECEIPT, read_receipt, read_submission
from graphgrade.pages.markup import TEMPLATES
from graphgrade.pages.notebook import saved_outputs, visible_cells
from graphgrade.standings import Question, Standing, Standings


@dataclass(frozen=True)
class Result:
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


def results(standings: Standings, student: Standing) -> Iterator[Result]:
    templates = {template.name: template for template in standings.assignment.notebooks}
    tests = student.record.tests if student.record else {}
    for question in standings.questions:
        score, comment = student.marks.get(question.key), student.comments.get(question.key, "")
        mark = tests.get(question.notebook, {}).get(question.name)
        if mark and (score is None or score < question.points) and mark.score < mark.max_score:
            check = failed_check(templates[question.notebook], question.name, mark)
            yield Result(question, score, comment, mark.reason or "", check)
        else:
            yield Result(question, score, comment)


def render_feedback(course: Course, standings: Standings, student: Standing) -> str:
    assignment = standings.assignment
    folder = course.submitted(assignment.name, student.person.id)
    theirs = read_submission(folder, course.directory).files
    saved, files = saved_outputs(theirs), {**theirs, **assignment.files}
    notebooks = {}
    for template in assignment.notebooks:
        graded = course.autograded(assignment.name, student.person.id) / f"{template.name}.ipynb"
        if graded.exists():
            notebooks[template.name] = list(visible_cells(graded, template, saved, files))
    page = TEMPLATES.get_template("feedback.html").render(
        assignment=assignment.name,
        points=standings.points,
        student=student,
        results={result.question.key: result for result in results(standings, student)},
        notebooks=notebooks,
    )
    return page.encode(errors="replace").decode()  # JSON can hold half of an emoji.


def write_feedback(course: Course, standings: Standings, student: Standing) -> Path | None:
    """Write a student's page. One who is not graded gets none, and loses an outdated one."""
    assignment = standings.assignment
    folder = course.feedback(assignment.name, student.person.id)
    for name in (assignment.name, *(template.name for template in assignment.notebooks)):
        (folder / f"{name}.html").unlink(missing_ok=True)
    if student.record is None:
        return None
    folder.mkdir(parents=True, exist_ok=True)
    receipt = read_receipt(course.submitted(assignment.name, student.person.id))
    page = folder / f"{assignment.name}.html"
    if len(receipt) == len(RECEIPT):
        # The exchange delivers only pages that are named after a notebook.
        page = folder / f"{assignment.notebooks[0].name}.html"
        for name, content in receipt.items():
            (folder / name).write_bytes(content)
    page.write_text(render_feedback(course, standings, student), encoding="utf-8")
    return page
