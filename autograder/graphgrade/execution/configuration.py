"""The limits and the runner that a course's settings describe."""

from dataclasses import fields

from graphgrade.assignment.expectations import preload_for
from graphgrade.assignment.template import Template
from graphgrade.course import CONFIG_FILE, Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution._runner import Runner
from graphgrade.execution.jobs import Limits
from graphgrade.settings import Graphgrade


def limits(settings: Graphgrade) -> Limits:
    """A course that gives nbgrader a time for each cell keeps that time."""
    known = [limit.name for limit in fields(Limits)]
    if unknown := set(settings.limits) - set(known):
        raise GraphgradeError(
            f"{CONFIG_FILE}: there is no limit {min(unknown)!r}. The limits are {', '.join(known)}."
        )
    inherited = {}
    nbgrader = {**settings.config.ExecutePreprocessor, **settings.config.Execute}
    if "timeout" in nbgrader:
        seconds = float(nbgrader["timeout"] or 0)
        whole = settings.limits.get("notebook_seconds", max(Limits.notebook_seconds, 2 * seconds))
        inherited = {"cell_seconds": seconds if seconds > 0 else whole, "notebook_seconds": whole}
    return Limits(**inherited | settings.limits)


def open_runner(
    course: Course, settings: Graphgrade, assignment: str, templates: list[Template]
) -> Runner:
    """A runner for these notebooks, which cannot see the course's own files."""
    directory = course.directory
    steps = [
        directory.source_directory,
        directory.submitted_directory,
        directory.autograded_directory,
        directory.feedback_directory,
    ]
    private = [course.root, course.source(assignment), *(course.root / step for step in steps)]
    private += filter(None, [course.gradebook_file])
    return Runner(
        preload=preload_for(template.solved for template in templates),
        private=private,
        readable=[course.root / folder for folder in settings.readable],
        environment=settings.environment,
        workers=settings.jobs,
        scheduler=settings.scheduler,
        isolated=settings.isolated,
    )
