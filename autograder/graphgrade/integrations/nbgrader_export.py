"""`nbgrader export` with its usual columns, but no 0 for work that has no final mark."""

from pathlib import Path

from nbgrader.api import Gradebook, Student, SubmittedAssignment
from nbgrader.plugins import ExportPlugin

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.standings import Standing, Status, load_standings
from graphgrade.outputs import Outputs
from graphgrade.spreadsheet import Cell, table_bytes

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
        rows: list[list[Cell]] = [list(COLUMNS)]
        for assignment in (each for each in gradebook.assignments if each.name in names):
            handed_in = {each.student_id: each for each in assignment.submissions}
            standings = load_standings(course, assignment.name)
            for standing in standings.students:
                if students and standing.name not in students:
                    continue
                who = standing.person
                person = people.get(who.id) or Student(last_name=who.name, email=who.email)
                rows.append(
                    [assignment.name, str(assignment.duedate or "")]
                    + [_timestamp(handed_in.get(standing.submission)), standing.name]
                    + [person.last_name, person.first_name, person.email]
                    + [*_marks(standing), standings.points, standing.status]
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


def _marks(standing: Standing) -> list[Cell]:
    if standing.status is not Status.GRADED:
        return [None, None, None]
    return [sum(standing.marks.values()), standing.penalty, standing.total]
