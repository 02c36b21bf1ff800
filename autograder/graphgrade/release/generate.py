"""Generates an assignment in memory, with the preprocessors of `nbgrader generate_assignment`."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbconvert.exporters import ResourcesDict
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, SaveCells
from traitlets import import_item

from graphgrade.course import QUIET, Course
from graphgrade.errors import GraphgradeError
from graphgrade.folders import read_files
from graphgrade.repair import Template
from graphgrade.repair.template import grade_id


@dataclass(frozen=True)
class Assignment:
    name: str
    notebooks: list[Template]
    files: dict[str, bytes]
    """The instructor's other files, by relative POSIX path."""

    @property
    def points(self) -> float:
        slots = [slot for template in self.notebooks for slot in template.slots if slot.is_marked]
        return sum(float(slot.cell.metadata.nbgrader.points) for slot in slots)

    def release_files(self) -> dict[str, bytes]:
        """What release/<name>/ holds: always the same bytes for the same source."""
        return self.files | {
            f"{template.name}.ipynb": (nbformat.v4.writes(template.released) + "\n").encode()
            for template in self.notebooks
        }


def generate(course: Course, name: str) -> Assignment:
    """Writes nothing, and runs nothing but the cells that an AUTOTEST line needs."""
    course.require(name)
    files = read_files(course.source(name), [*course.directory.ignore, "*.ipynb"])
    with contextlib.chdir(course.root):  # The paths of the header and the footer start there.
        notebooks = [_template(course, name, path) for path in source_notebooks(course, name)]
    return Assignment(name, notebooks, files)


def source_notebooks(course: Course, name: str) -> list[Path]:
    return sorted(course.source(name).glob("[!.]*.ipynb"))


def read_source(course: Course, path: Path) -> NotebookNode:
    try:
        notebook = nbformat.v4.to_notebook(json.loads(path.read_bytes()))
    except (ValueError, AttributeError, TypeError) as error:
        raise GraphgradeError(
            f"{course.relative(path)} is not a readable notebook: {error}"
        ) from error
    return notebook


def converter(course: Course) -> GenerateAssignment:
    return GenerateAssignment(coursedir=course.directory, config=course.config, log=QUIET)


def _steps(course: Course) -> Iterator[Preprocessor]:
    parent = converter(course)
    for step in parent.preprocessors:
        step = import_item(step) if isinstance(step, str) else step
        yield step(parent=parent, log=QUIET) if isinstance(step, type) else step


def _template(course: Course, assignment: str, path: Path) -> Template:
    notebook = read_source(course, path)
    resources = ResourcesDict(
        metadata={"name": path.stem, "path": str(path.parent)},
        nbgrader={"student": ".", "assignment": assignment, "notebook": path.stem},
    )
    solved = master = None
    try:
        for step in _steps(course):
            _give_ids(notebook)
            if isinstance(step, ClearSolutions) and solved is None:
                solved, _ = ClearOutput()(deepcopy(notebook), resources)
            if isinstance(step, SaveCells | ClearHiddenTests) and master is None:
                master = deepcopy(notebook)
            if not isinstance(step, SaveCells):
                notebook, resources = step(notebook, resources)
    except Exception as error:
        cause = error.__context__ or error  # nbgrader hides the useful message behind a vague one.
        message = getattr(cause, "message", None) or str(cause) or type(cause).__name__
        raise GraphgradeError(f"{course.relative(path)}: {message.strip()}") from error
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise GraphgradeError(f"{course.relative(path)} is in {language}; only Python is graded.")
    for earlier in filter(None, (master, solved)):
        # A course's own preprocessors may have added or removed cells since.
        by_id = {cell.id: cell for cell in earlier.cells}
        earlier.cells = [by_id.get(cell.get("id")) or deepcopy(cell) for cell in notebook.cells]
    if notebook.nbformat_minor < 5:
        for cell in notebook.cells:
            cell.pop("id", None)
    return Template(path.stem, notebook, master, solved)


def _give_ids(notebook: NotebookNode) -> None:
    """nbformat would fill in missing and repeated ids at random."""
    seen = set()
    for cell in notebook.cells:
        while "id" not in cell or cell.id in seen:
            seed = cell.get("id") or grade_id(cell) or cell.source
            cell.id = hashlib.sha256(seed.encode()).hexdigest()[:12]
        seen.add(cell.id)
