"""Lateness and its penalty, worked out from the facts and the due date as they are now."""

from collections.abc import Mapping

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import TraitError

from graphgrade.course import CONFIG_FILE, QUIET, Course
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.collection import HandIn

CANVAS_SECONDS = 1
"""Canvas says that work is late, but not by how much."""
A_YEAR = 365 * 86_400


def seconds_late(submission: api.SubmittedAssignment | None, hand_in: HandIn) -> float:
    """The LMS's word where it gave one, and else the timestamp's, less any extension."""
    if hand_in.source == "canvas" or hand_in.late_in_canvas:
        said = CANVAS_SECONDS * hand_in.late_in_canvas
    elif hand_in.status:
        said = hand_in.status.seconds_late
    elif submission and submission.assignment.duedate:
        return submission.total_seconds_late
    else:
        said = 0
    extension = submission.extension if submission else None
    return max(0, said - (extension.total_seconds() if extension else 0))


class LatePolicy:
    """The rule of nbgrader's `AssignLatePenalties`, with the course's plugin."""

    def __init__(self, course: Course, *, has_due_date: bool) -> None:
        try:
            preprocessor = AssignLatePenalties(config=course.config, log=QUIET)
            self._plugin = preprocessor.plugin_class(parent=preprocessor, log=QUIET)
        except TraitError as error:
            raise GraphgradeError(f"{CONFIG_FILE}: {error}") from error
        self._applies = preprocessor.enabled and has_due_date

    def penalties(
        self, student: str, scores: Mapping[str, float], seconds: float
    ) -> dict[str, float]:
        """What is taken off each notebook's score."""
        if not self._applies or seconds <= 0:
            return {}
        penalty = self._plugin.late_submission_penalty
        return {
            notebook: max(0, min(penalty(student, score, seconds) or 0, score))
            for notebook, score in scores.items()
        }

    def could_lower(self, student: str, scores: Mapping[str, float]) -> bool:
        return any(self.penalties(student, scores, A_YEAR).values())
