"""Generates an assignment in memory, with the preprocessors of `nbgrader generate_assignment`."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import nbformat
from nbconvert.exporters import ResourcesDict
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.nbgraderformat import SCHEMA_VERSION
from nbgrader.preprocessors import ClearHiddenTests, ClearOutput, ClearSolutions, SaveCells
from traitlets import import_item

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.preprocessors import Sanitiser, sanitisers
from graphgrade.assignment.template import Template
from graphgrade.course import QUIET, Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import RECEIPT, read_files


@dataclass(frozen=True)
class Question:
    notebook: str
    name: str
    points: float
    by_hand: bool
    label: str
    """The name, with the notebook's in front when the assignment has several."""

    @property
    def key(self) -> tuple[str, str]:
        return self.notebook, self.name


@dataclass(frozen=True)
class Assignment:
    name: str
    notebooks: list[Template]
    files: dict[str, bytes]
    """The instructor's other files, by relative POSIX path."""
    editable: frozenset[str]
    """The files that students fill in: `Autograde.exclude_overwriting`."""
    sanitisers: list[Sanitiser]

    @cached_property
    def fixed_files(self) -> dict[str, bytes]:
        return {name: data for name, data in self.files.items() if name not in self.editable}

    @cached_property
    def questions(self) -> list[Question]:
        questions = []
        for template in self.notebooks:
            prefix = f"{template.name}/" if len(self.notebooks) > 1 else ""
            for slot in template.slots:
                if slot.is_marked and (name := slot.grade_id):
                    points = float(slot.cell.metadata.nbgrader.points)
                    label = prefix + name
                    questions.append(Question(template.name, name, points, slot.is_manual, label))
        return questions

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    def without_handout(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """A student's files, less the support files that they were given and the receipt."""
        given = {PurePosixPath(name).name for name in (*self.files, *self.editable, *RECEIPT)}
        return {n: data for n, data in files.items() if PurePosixPath(n).name not in given}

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
    grading = autograde(course)
    editable = frozenset(str(PurePosixPath(n)) for n in grading.exclude_overwriting.get(name, []))
    return Assignment(name, notebooks, files, editable, sanitisers(grading))


def source_notebooks(course: Course, name: str) -> list[Path]:
    return sorted(course.source(name).glob("[!.]*.ipynb"))


def read_source(course: Course, path: Path) -> NotebookNode:
    try:
        notebook = nbformat.v4.to_notebook(json.loads(path.read_bytes()))
    except (ValueError, AttributeError, TypeError) as error:
        raise GraphgradeError(
            f"{course.relative(path)} is not a readable notebook: {error}"
        ) from error
    for cell in notebook.cells:
        if (flags := cell.metadata.get("nbgrader")) and flags.get(
            "schema_version", 0
        ) < SCHEMA_VERSION:
            raise GraphgradeError(
                f"{course.relative(path)} has the cell metadata of an older nbgrader. Back up the "
                f"course, and run `nbgrader update {course.directory.source_directory}`."
            )
    return notebook


def converter(course: Course) -> GenerateAssignment:
    return GenerateAssignment(coursedir=course.directory, config=course.config, log=QUIET)


def autograde(course: Course) -> Autograde:
    """nbgrader's converter, for its settings and its hooks. It is never started."""
    return Autograde(coursedir=course.directory, config=course.config, log=QUIET)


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
    solved = with_tests = None
    try:
        for step in _steps(course):
            _give_ids(notebook)
            if isinstance(step, ClearSolutions) and solved is None:
                solved, _ = ClearOutput()(deepcopy(notebook), resources)
            if isinstance(step, SaveCells | ClearHiddenTests) and with_tests is None:
                with_tests = deepcopy(notebook)
            if not isinstance(step, SaveCells):
                notebook, resources = step(notebook, resources)
    except Exception as error:
        cause = error.__context__ or error  # nbgrader hides the useful message behind a vague one.
        message = getattr(cause, "message", None) or str(cause) or type(cause).__name__
        raise GraphgradeError(f"{course.relative(path)}: {message.strip()}") from error
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise GraphgradeError(f"{course.relative(path)} is in {language}; only Python is graded.")
    for earlier in filter(None, (with_tests, solved)):
        # A course's own preprocessors may have added or removed cells since.
        by_id = {cell.id: cell for cell in earlier.cells}
        earlier.cells = [by_id.get(cell.get("id")) or deepcopy(cell) for cell in notebook.cells]
    if notebook.nbformat_minor < 5:
        for cell in notebook.cells:
            cell.pop("id", None)
    return Template(path.stem, notebook, with_tests, solved)


def _give_ids(notebook: NotebookNode) -> None:
    """nbformat would fill in missing and repeated ids at random."""
    seen = set()
    for cell in notebook.cells:
        while "id" not in cell or cell.id in seen:
            seed = cell.get("id") or grade_id(cell) or cell.source
            cell.id = hashlib.sha256(seed.encode()).hexdigest()[:12]
        seen.add(cell.id)
