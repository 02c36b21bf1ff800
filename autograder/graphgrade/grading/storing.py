"""Writes results to the gradebook and autograded/, one whole submission at a time."""

from nbgrader import api
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.folders import replace_folder
from graphgrade.grading.lateness import LatePenalties
from graphgrade.grading.preparing import Examiner, Work, answer_digests
from graphgrade.records import Record, load_records, save_record
from graphgrade.release.register import Layout, add_missing_rows, register
from graphgrade.repair import read_notebook, repair


class Store:
    """Saves with one commit a submission, where nbgrader's `SaveAutoGrades` makes one a cell."""

    def __init__(self, gradebook: api.Gradebook, examiner: Examiner) -> None:
        self.gradebook = gradebook
        self.examiner = examiner
        self.name = examiner.assignment.name
        self.layouts = register(gradebook, examiner.assignment)
        gradebook.db.commit()
        self.assignment_id = gradebook.find_assignment(self.name).id
        self.penalties = LatePenalties(examiner.course)

    def save(self, work: Work, previous: Record | None) -> None:
        """Killed before its commit, this leaves the old record, and the next run grades again."""
        record = work.record
        submission = self._submission(record.student)
        submission.timestamp = work.submission.timestamp
        earlier = previous.answers if previous else self._answers_graded_by_nbgrader(record.student)
        if previous and previous.files_digest == record.files_digest:
            record.accepted = previous.accepted
            # With the same files, a digest can differ only through an edit to the source.
            earlier = earlier | {n: d for n, d in record.answers.items() if n in previous.tests}
        for notebook in submission.notebooks:
            layout = self.layouts[notebook.notebook_id]
            _enter_marks(notebook, layout, work, earlier.get(layout.name, {}))
            if record.problems or previous and previous.problems:
                notebook.flagged = bool(record.problems)
        record.answers = earlier | record.answers
        self.gradebook.db.flush()
        if record.problems and set(record.problems) <= set(record.accepted):
            _let_stand(submission, record)
            self.gradebook.db.flush()
        self.penalties.assign(self.gradebook, submission)
        save_record(self.gradebook, submission, record)
        replace_folder(self.examiner.course.autograded(self.name, record.student), work.files)
        self.examiner.converter.set_permissions(self.name, record.student)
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

    def _answers_graded_by_nbgrader(self, student: str) -> dict[str, dict[str, str]]:
        """Without a record, the autograded notebooks show what any manual marks were given for."""
        answers = {}
        for template in self.examiner.assignment.notebooks:
            path = self.examiner.course.autograded(self.name, student) / f"{template.name}.ipynb"
            try:
                notebook = repair(read_notebook(path.read_bytes()), template).notebook
            except (OSError, GraphgradeError):
                continue
            answers[template.name] = answer_digests(notebook, template)
        return answers


def _enter_marks(
    notebook: api.SubmittedNotebook, layout: Layout, work: Work, earlier: dict[str, str]
) -> None:
    tests = work.record.tests.get(layout.name, {})
    answers = work.record.answers.get(layout.name)
    blank = work.unanswered[layout.name] if answers is not None else set()
    for grade in notebook.grades:
        name = layout.grades[grade.cell_id]
        grade.auto_score = tests[name].score if name in tests else 0 if name in blank else None
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif answers is not None and answers[name] != earlier.get(name):
            grade.needs_manual_grade = True
    for comment in notebook.comments:
        comment.auto_comment = "No response." if layout.comments[comment.cell_id] in blank else None


def accept(course: Course, assignment: str, students: list[str]) -> dict[str, list[str]]:
    """Let the students' marks stand as they are. Returns what had needed attention."""
    course.require(assignment)
    with course.lock(), course.gradebook() as gradebook:
        records = load_records(gradebook, assignment)
        if unknown := [student for student in students if student not in records]:
            raise GraphgradeError(f"{unknown[0]!r} has no graded submission for {assignment}.")
        cleared = {student: records[student].attention for student in students}
        for student in cleared:
            submission = gradebook.find_submission(assignment, student)
            _let_stand(submission, records[student])
            for notebook in submission.notebooks:
                for grade in notebook.grades:
                    if grade.manual_score is not None:
                        grade.needs_manual_grade = False
            save_record(gradebook, submission, records[student])
        gradebook.db.commit()
    return cleared


def _let_stand(submission: api.SubmittedAssignment, record: Record) -> None:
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
