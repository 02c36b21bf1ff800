"""Gives `nbgrader autograde` and Formgrader's buttons graphgrade's behaviour.

nbgrader builds its converters by name, and its preprocessors only ever see files that it has
already found and parsed. So `use_graphgrade` wraps the converters' `start`. The wrappers act only
for a course whose settings asked for them, which matters in a server that hosts several.
"""

import fnmatch
from collections.abc import Callable
from functools import wraps
from typing import Any

from nbgrader.converters import Autograde, BaseConverter, GenerateAssignment, NbGraderException
from traitlets.config import Config

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError


def use_graphgrade(config: Config) -> None:
    """Call this from nbgrader_config.py."""
    config.GraphgradeHooks.enabled = True
    # nbgrader's own feedback page prints the hidden tests.
    config.GenerateFeedback.preprocessors = []
    config.GenerateFeedback.exporter_class = "graphgrade.pages.formgrader.FeedbackExporter"
    config.ExportApp.plugin_class = "graphgrade.nbgrader_export.FinalMarksExporter"
    _wrap(Autograde, _autograde)
    _wrap(GenerateAssignment, _generate_assignment)


def _wrap(kind: type[BaseConverter], start: Callable[[Any, Course, Callable], None]) -> None:
    original = kind.start
    if hasattr(original, "__wrapped__"):
        return

    @wraps(original)
    def wrapper(converter: BaseConverter) -> None:
        if not converter.config.GraphgradeHooks.get("enabled"):
            return original(converter)
        try:
            return start(converter, Course(converter.coursedir, converter.config), original)
        except GraphgradeError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    kind.start = wrapper


def _assignments(course: Course) -> list[str]:
    """nbgrader takes a pattern wherever it takes an assignment."""
    pattern = course.directory.assignment_id
    return fnmatch.filter(course.assignments(), pattern) or [pattern]


def _autograde(converter: Autograde, course: Course, original: Callable) -> None:
    from graphgrade.grading import batch

    if not converter.config.Execute.get("enabled", True):
        return original(converter)  # --no-execute asks for the saved outputs to be believed.
    troubled = []
    for name in _assignments(course):
        examiner = batch.examiner_for(course, name)
        examiner.converter.create_student = converter.create_student
        summary = batch.grade(examiner, force=converter.force)
        for student, record in summary.records.items():
            state = record.status if student in summary.graded or record.attention else "unchanged"
            converter.log.info("%s for %s: %s", name, student, state)
            for line in record.attention + record.notes:
                converter.log.warning("%s: %s", student, line)
        troubled += [record.student for record in summary.needing_attention]
    if troubled:
        raise GraphgradeError(f"These submissions need attention: {', '.join(troubled)}.")


def _generate_assignment(converter: GenerateAssignment, course: Course, original: Callable) -> None:
    """nbgrader generates as ever, once the source is known to leak nothing."""
    from graphgrade.release.publish import generate_without_leaks
    from graphgrade.release.register import register
    from graphgrade.settings import read_settings

    for name in _assignments(course):
        assignment = generate_without_leaks(course, name, read_settings(course))
        overwrites = converter.force or not course.release(name).exists()
        if overwrites and not converter.no_database:
            with course.lock(), course.gradebook() as gradebook:
                # With submissions in, nbgrader would meet a new cell by deleting the release.
                if converter.create_assignment or name in {a.name for a in gradebook.assignments}:
                    register(gradebook, assignment)
                    gradebook.db.commit()
    original(converter)
