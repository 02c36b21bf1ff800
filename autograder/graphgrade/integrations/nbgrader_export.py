"""`nbgrader export` with its usual columns, but no 0 for work that has no final mark."""

from pathlib import Path

from nbgrader.api import Gradebook, Student, SubmittedAssignment
from nbgrader.plugins import ExportPlugin

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files.outputs import Outputs
from graphgrade.files.spreadsheet import Value, table_bytes
from graphgrade.gradebook.reading import load_results
from graphgrade.gradebook.results import Status, StudentResult

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


class FinalMarksExporter(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config)
        people = {student.id: student for student in gradebook.students}
        names = set(map(str, self.assignment)) or set(course.assignments())
        students = set(map(str, self.student))
        rows: list[list[Value]] = [list(COLUMNS)]
        for assignment in (each for each in gradebook.assignments if each.name in names):
            handed_in = {each.student_id: each for each in assignment.submissions}
            results = load_results(course, assignment.name)
            for result in results.students:
                if students and result.name not in students:
                    continue
                who = result.person
                person = people.get(who.id) or Student(last_name=who.name, email=who.email)
                rows.append(
                    [assignment.name, str(assignment.duedate or "")]
                    + [_timestamp(handed_in.get(result.submission)), result.name]
                    + [person.last_name, person.first_name, person.email]
                    + [*_marks(result), results.points, result.status]
                )
        path = Path(self.to or "grades.csv")
        outputs = Outputs(course)
        try:
            outputs.write({path: table_bytes(rows)}, ",".join(COLUMNS[:-1]).encode())
        except GraphgradeError as error:
            self.parent.fail("%s", error)
        for note in outputs.notes:
            self.log.warning("%s", note)
        self.log.info("Exported to %s. Only rows with the status 'graded' have a score.", path)


def _timestamp(submission: SubmittedAssignment | None) -> str:
    return str(submission.timestamp or "") if submission else ""


def _marks(result: StudentResult) -> list[Value]:
    if result.status is not Status.GRADED:
        return [None, None, None]
    return [sum(result.marks.values()), result.penalty, result.total]
