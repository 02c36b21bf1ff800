"""Late penalties, which follow the marks and the due date as they are now."""

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy.orm import selectinload
from traitlets import TraitError

from graphgrade.course import CONFIG_FILE, QUIET, Course
from graphgrade.errors import GraphgradeError
from graphgrade.records import submissions_of


class LatePenalties:
    """The rule of nbgrader's `AssignLatePenalties`, with the course's plugin."""

    def __init__(self, course: Course) -> None:
        try:
            preprocessor = AssignLatePenalties(config=course.config, log=QUIET)
            self.plugin = preprocessor.plugin_class(parent=preprocessor, log=QUIET)
        except TraitError as error:
            raise GraphgradeError(f"{CONFIG_FILE}: {error}") from error
        self.enabled = preprocessor.enabled

    def assign(self, gradebook: api.Gradebook, submission: api.SubmittedAssignment) -> None:
        if not self.enabled:
            return
        seconds = submission.total_seconds_late
        for notebook in submission.notebooks:
            penalty = None
            if seconds > 0:
                gradebook.db.refresh(notebook, ["score"])
                penalty = self.plugin.late_submission_penalty(
                    submission.student_id, notebook.score, seconds
                )
            if penalty is not None:
                penalty = max(0, min(penalty, notebook.score))
            notebook.late_submission_penalty = penalty

    def refresh(self, gradebook: api.Gradebook, assignment: str, students: set[str]) -> None:
        """A new due date, an extension or a manual mark changes a penalty with no regrading."""
        query = submissions_of(assignment).options(selectinload(api.SubmittedAssignment.notebooks))
        for submission in gradebook.db.scalars(query).all():
            if submission.student_id in students:
                self.assign(gradebook, submission)
        gradebook.db.commit()
