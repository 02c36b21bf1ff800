"""graphgrade's own section of nbgrader_config.py."""

from typing import TypeVar

from traitlets import Bool, Dict, Int, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from graphgrade.course import CONFIG_FILE, Course
from graphgrade.errors import GraphgradeError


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


Section = TypeVar("Section", bound=Configurable)


def read_settings(course: Course, **overrides: object) -> Graphgrade:
    """The course's settings, under those of `overrides` that are not None."""
    given = {name: value for name, value in overrides.items() if value is not None}
    return read_section(Graphgrade, course.config, **given)


def read_section(kind: type[Section], config: Config, **given: object) -> Section:
    """traitlets alone would let a mistyped name pass."""
    known = kind.class_trait_names(config=True)
    if unknown := set(config[kind.__name__]) - set(known):
        raise GraphgradeError(
            f"{CONFIG_FILE}: there is no setting {kind.__name__}.{min(unknown)}. "
            f"The settings are {', '.join(sorted(known))}."
        )
    try:
        return kind(config=config, **given)
    except TraitError as error:
        raise GraphgradeError(f"{CONFIG_FILE}: {error}") from error
