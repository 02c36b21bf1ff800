"""graphgrade's own section of nbgrader_config.py, and the runner that it describes."""

from dataclasses import fields

from traitlets import Bool, Dict, Int, List, TraitError, Unicode
from traitlets.config import Configurable

from graphgrade import execution
from graphgrade.course import CONFIG_FILE, Course
from graphgrade.errors import GraphgradeError
from graphgrade.repair import Template


class Graphgrade(Configurable):
    """Set these as `c.Graphgrade.NAME`. The command line overrides them."""

    limits = Dict(help="What one notebook may use, such as {'cell_seconds': 120}.").tag(config=True)
    isolated = Bool(True, help="Keep submissions from files and the network.").tag(config=True)
    readable = List(Unicode(), help="Other folders that notebooks may read.").tag(config=True)
    environment = Dict(Unicode(), help="Variables that notebooks see.").tag(config=True)
    jobs = Int(None, allow_none=True, min=1, help="Notebooks run at once.").tag(config=True)
    scheduler = Unicode(None, allow_none=True, help="A Dask scheduler's address.").tag(config=True)
    verify = Bool(True, help="Run the model solution before any submission.").tag(config=True)
    allowed_files = List(
        Unicode(), help="Patterns of files to release although they look like solutions."
    ).tag(config=True)
    free_points = List(
        Unicode(), help="Patterns of the ids of tests that a blank notebook is meant to pass."
    ).tag(config=True)


def read_settings(course: Course, **overrides: object) -> Graphgrade:
    """The course's settings, under those of `overrides` that are not None."""
    if unknown := set(course.config.Graphgrade) - set(Graphgrade.class_trait_names(config=True)):
        raise GraphgradeError(f"{CONFIG_FILE}: there is no setting Graphgrade.{min(unknown)}.")
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Graphgrade(config=course.config, **given)
    except TraitError as error:
        raise GraphgradeError(f"{CONFIG_FILE}: {error}") from error


def limits(settings: Graphgrade) -> execution.Limits:
    """A course that gives nbgrader a time for each cell keeps that time."""
    known = [limit.name for limit in fields(execution.Limits)]
    if unknown := set(settings.limits) - set(known):
        raise GraphgradeError(
            f"{CONFIG_FILE}: there is no limit {min(unknown)!r}. The limits are {', '.join(known)}."
        )
    inherited = {}
    nbgrader = {**settings.config.ExecutePreprocessor, **settings.config.Execute}
    if "timeout" in nbgrader:
        seconds = float(nbgrader["timeout"] or 0)
        whole = settings.limits.get(
            "notebook_seconds", max(execution.Limits.notebook_seconds, 2 * seconds)
        )
        inherited = {"cell_seconds": seconds if seconds > 0 else whole, "notebook_seconds": whole}
    return execution.Limits(**inherited | settings.limits)


def open_runner(
    course: Course, settings: Graphgrade, assignment: str, templates: list[Template]
) -> execution.Runner:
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
    return execution.Runner(
        preload=execution.preload_for(template.solved for template in templates),
        private=private,
        readable=[course.root / folder for folder in settings.readable],
        environment=settings.environment,
        workers=settings.jobs,
        scheduler=settings.scheduler,
        isolated=settings.isolated,
    )
