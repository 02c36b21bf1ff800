"""Writes results to the gradebook and autograded/, one whole submission at a time."""

from nbgrader import api
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.accepting import let_stand
from graphgrade.gradebook.records import Record, save_record
from graphgrade.gradebook.register import Layout, add_missing_rows, register
from graphgrade.grading.preparing import Examiner, Work, answer_digests
from graphgrade.outputs import Outputs
from graphgrade.repair import read_notebook, repair


class Store:
    """Saves with one commit a submission, where nbgrader's `SaveAutoGrades` makes one a cell."""

    def __init__(self, gradebook: api.Gradebook, examiner: Examiner, outputs: Outputs) -> None:
        self.gradebook = gradebook
        self.examiner = examiner
        self.name = examiner.assignment.name
        self.layouts = register(gradebook, examiner.assignment)
        gradebook.db.commit()
        self.assignment_id = gradebook.find_assignment(self.name).id
        self.outputs = outputs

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
            let_stand(submission, record)
        save_record(self.gradebook, submission, record)
        folder = self.examiner.course.autograded(self.name, record.student)
        self.outputs.write_folder(folder, work.files)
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
    blank = work.no_response[layout.name] if answers is not None else set()
    for grade in notebook.grades:
        name = layout.grades[grade.cell_id]
        # A mark that overrode a faulty test may not be wanted over the corrected one.
        retested = name in tests and tests[name].score not in (grade.auto_score, grade.manual_score)
        grade.auto_score = tests[name].score if name in tests else 0 if name in blank else None
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif retested or answers is not None and answers[name] != earlier.get(name):
            grade.needs_manual_grade = True
    for comment in notebook.comments:
        comment.auto_comment = "No response." if layout.comments[comment.cell_id] in blank else None
