"""The steps that a course has added to `nbgrader autograde`."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from nbconvert.exporters import ResourcesDict
from nbformat import NotebookNode
from nbgrader.converters import Autograde
from nbgrader.preprocessors import OverwriteCells
from traitlets import import_item

from graphgrade.errors import GraphgradeError


@dataclass(frozen=True)
class Sanitiser:
    """One of the course's own `Autograde.sanitize_preprocessors`."""

    step: Any
    after_repair: bool
    """Whether nbgrader would run it once the instructor's cells are back."""

    @property
    def code(self) -> str:
        with suppress(OSError, TypeError):  # Python cannot show a class from a settings file.
            return inspect.getsource(_kind(self.step))
        return _kind(self.step).__name__

    def run(self, notebook: NotebookNode, converter: Autograde, /, **names: str) -> NotebookNode:
        step = self.step(parent=converter) if isinstance(self.step, type) else self.step
        resources = ResourcesDict(nbgrader={**names, "db_url": converter.coursedir.db_url})
        try:
            return step(notebook, resources)[0]
        except Exception as error:
            raise GraphgradeError(f"{_kind(step).__name__} raised {error!r}") from error


def sanitisers(converter: Autograde) -> list[Sanitiser]:
    steps = _loaded(converter.sanitize_preprocessors)
    repair = steps.index(OverwriteCells) if OverwriteCells in steps else -1
    return [Sanitiser(step, index > repair) for index, step in enumerate(steps) if _is_own(step)]


def refuse_own_scoring(converter: Autograde) -> None:
    """graphgrade runs and scores notebooks itself, so such a step would be passed over."""
    for step in filter(_is_own, _loaded(converter.autograde_preprocessors)):
        raise GraphgradeError(
            f"graphgrade cannot run {_kind(step).__name__} from Autograde.autograde_preprocessors, "
            "so its marks could differ from nbgrader's. Remove the step, or move it to "
            "Autograde.sanitize_preprocessors if it can run before the notebook does."
        )


def _loaded(steps: Iterable[Any]) -> list[Any]:
    try:
        return [import_item(step) if isinstance(step, str) else step for step in steps]
    except ImportError as error:
        raise GraphgradeError(f"A preprocessor of Autograde cannot be loaded: {error}") from error


def _kind(step: Any) -> Any:
    return step if hasattr(step, "__name__") else type(step)


def _is_own(step: Any) -> bool:
    return not _kind(step).__module__.startswith(("nbgrader.", "nbconvert."))
