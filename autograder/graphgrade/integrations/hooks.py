"""Wraps the methods that nbgrader's commands and Formgrader call.

nbgrader builds its converters by name, and its preprocessors only ever see files that it has
already found and parsed, so its own settings cannot do this. The wrappers act only for a course
whose settings asked for them, which matters in a server that hosts several. Each imports its work
when it is called, since every nbgrader command reads the settings.
"""

from collections.abc import Callable
from functools import partial, wraps
from pkgutil import resolve_name
from typing import Any

from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets import HasTraits

from graphgrade.course import Course, default_gradebook_url
from graphgrade.errors import GraphgradeError

HOOKS = {
    "nbgrader.converters:Autograde.start": "_commands:autograde",
    "nbgrader.converters:GenerateAssignment.start": "_commands:generate_assignment",
    "nbgrader.converters:GenerateFeedback.start": "_commands:generate_feedback",
    "nbgrader.exchange.default:ExchangeReleaseFeedback.start": "_commands:release_feedback",
    "nbgrader.apps:NbGraderAPI.get_submissions": "_formgrader:submissions",
    "nbgrader.apps:NbGraderAPI.get_submission": "_formgrader:submission",
}
_installed: set[Callable] = set()


def install() -> None:
    """A method that nbgrader no longer has raises here, and so is never skipped in silence."""
    for target, hook in HOOKS.items():
        _wrap(target, hook)
    CourseDirectory.trait_defaults = _directory_defaults


def _directory_defaults(directory: CourseDirectory, *names: str, **metadata: Any) -> Any:
    """Has nbgrader's own commands find the gradebook where graphgrade does."""
    if names == ("db_url",):
        return default_gradebook_url(directory)
    return HasTraits.trait_defaults(directory, *names, **metadata)


def _wrap(target: str, hook: str) -> None:
    path, _, name = target.rpartition(".")
    kind = resolve_name(path)
    original = getattr(kind, name)
    if original in _installed:
        return

    @wraps(original)
    def wrapper(app: Any, *arguments: Any, **options: Any) -> Any:
        if app.config.GraphgradeHooks.get("enabled"):
            return _call(hook, app, partial(original, app), *arguments, **options)
        return original(app, *arguments, **options)

    _installed.add(wrapper)
    setattr(kind, name, wrapper)


def _call(hook: str, app: Any, original: Callable, *arguments: Any, **options: Any) -> Any:
    work = resolve_name(f"graphgrade.integrations.{hook}")
    try:
        return work(app, Course(app.coursedir, app.config), original, *arguments, **options)
    except GraphgradeError as error:
        app.log.error("%s", error)
        raise NbGraderException(str(error)) from None
