"""Finds what would hand a solution or a hidden test to students."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import PurePosixPath
from urllib.parse import quote

from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearSolutions,
    IncludeHeaderFooter,
)
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA
from traitlets.config import Config

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.generate import Assignment, read_source, source_notebooks
from graphgrade.assignment.template import Template
from graphgrade.course import Course

TELLING_NAME = re.compile(r"(?<![a-z])(solutions?|solns?|sols?|solved|answers?|hidden)(?![a-z])")
COPY_NAME = re.compile(r"-Copy\d+$| copy( \d+)?$| - Copy$| \(\d+\)$")
PICTURE = re.compile(r"\.(png|jpe?g|gif|svg|webp)$", re.IGNORECASE)
FIGURE_NAME = re.compile(r"plot|fig|graph|diagram|chart", re.IGNORECASE)
"""A figure of a solution is usually the target to match, where a scan is the answer itself."""
SECRET_LENGTH = 12
"""Characters of an answer, without spaces, below which a file may share them by chance."""


@dataclass(frozen=True)
class _Region:
    begin: str
    end: str
    allowed_in: Callable[[NotebookNode], bool]
    home: str
    enforced: bool


def _regions(config: Config) -> list[_Region]:
    solution = ClearSolutions(config=config)
    tests = ClearHiddenTests(config=config)
    scheme = ClearMarkScheme(config=config)
    return [
        _Region(
            solution.begin_solution_delimeter,
            solution.end_solution_delimeter,
            utils.is_solution,
            "an answer",
            solution.enforce_metadata,
        ),
        _Region(
            tests.begin_test_delimeter,
            tests.end_test_delimeter,
            utils.is_grade,
            "a test",
            tests.enforce_metadata,
        ),
        _Region(
            scheme.begin_mark_scheme_delimeter,
            scheme.end_mark_scheme_delimeter,
            # In an answer, nbgrader clears it along with the solution, or else refuses it.
            lambda cell: utils.is_task(cell) or utils.is_solution(cell),
            "a task or an answer",
            scheme.enforce_metadata,
        ),
    ]


def marker_faults(course: Course, assignment: str) -> Iterator[str]:
    """Markers that are mistyped, unpaired or in the wrong kind of cell, each with its place."""
    regions = _regions(course.config)
    shared = IncludeHeaderFooter(config=course.config)
    paths = [course.root / name for name in (shared.header, shared.footer) if name]
    for path in [*source_notebooks(course, assignment), *paths]:
        for number, cell in enumerate(read_source(course, path).cells, 1):
            name = f" ({grade_id(cell)})" if grade_id(cell) else ""
            for line, fault in _mistyped(cell, regions) or _unpaired(cell, regions):
                yield f"{course.relative(path)}, cell {number}{name}, line {line}: {fault}"


def _mistyped(cell: NotebookNode, regions: list[_Region]) -> list[tuple[int, str]]:
    markers = [marker for region in regions for marker in (region.begin, region.end)]
    faults = []
    for number, line in enumerate(cell.source.split("\n"), 1):
        is_code = cell.cell_type == "code" and not line.lstrip().startswith("#")
        if is_code or any(marker in line for marker in markers):
            continue
        if meant := [marker for marker in markers if _resembles(line, marker, cell)]:
            best = max(meant, key=lambda marker: fuzz.ratio(marker, line.upper()))
            faults.append((number, f"{line.strip()!r} is not a marker. Did you mean {best!r}?"))
    return faults


def _resembles(line: str, marker: str, cell: NotebookNode) -> bool:
    typed, wanted = (re.findall(r"[A-Z]+", text.upper()) for text in (line, marker))
    if not typed or len(wanted) < 2:
        return False
    if fuzz.ratio("".join(typed), "".join(wanted)) >= 90 and len(typed) >= len(wanted):
        return True
    rest, subject = "".join(typed[1:]), "".join(wanted[1:])
    if "".join(typed) == "".join(wanted) or (
        (typed[0] in ("START", "STOP") or OSA.distance(typed[0], wanted[0]) <= 1)
        and (fuzz.ratio(rest, subject) >= 75 or line.isupper() and rest and rest in subject)
    ):
        return True
    # A shouted `### HIDDEN TESTS` is a marker without its first word, unless the real one is there.
    bare = cell.cell_type == "code" and line.isupper() and marker not in cell.source
    return bare and fuzz.ratio("".join(typed), subject) >= 90


def _unpaired(cell: NotebookNode, regions: list[_Region]) -> list[tuple[int, str]]:
    faults = []
    for region in regions:
        opened = None
        for number, line in enumerate(cell.source.split("\n"), 1):
            if region.begin in line:
                if opened:
                    faults.append((opened, f"{region.begin!r} has no {region.end!r}."))
                if region.enforced and not region.allowed_in(cell):
                    faults.append((number, f"{region.begin!r} belongs in {region.home} cell."))
                opened = number
            elif region.end in line:
                if not opened:
                    faults.append((number, f"{region.end!r} has no {region.begin!r}."))
                opened = None
        if opened:
            faults.append((opened, f"{region.begin!r} has no {region.end!r}."))
    return faults


def stray_files(course: Course, assignment: Assignment, allowed: list[str]) -> Iterator[str]:
    """Files of the release that look like solutions, by their name or their contents."""
    secrets = dict(pair for template in assignment.notebooks for pair in _secrets(template))
    markers = [region.begin for region in _regions(course.config)]
    notebooks = {f"{template.name}.ipynb": template for template in assignment.notebooks}

    def mentioned(name: str, form: str) -> bool:
        cells = (
            cell for template in assignment.notebooks for cell in getattr(template, form).cells
        )
        shown = [c.source for c in cells if form != "solved" or c.cell_type == "markdown"]
        return any(spelling in text for text in shown for spelling in (name, quote(name)))

    for name in [*assignment.files, *notebooks]:
        if any(fnmatch(name, pattern) for pattern in allowed):
            continue
        if name not in notebooks:
            text = assignment.files[name].decode(errors="ignore")
        elif any(slot.is_answer for slot in notebooks[name].slots):
            text = ""  # Its own text may well show a line that an answer or a test also has.
        else:
            text = "\n".join(cell.source for cell in notebooks[name].released.cells)
        stem = PurePosixPath(name).stem
        is_figure = bool(PICTURE.search(name))
        is_used = is_figure and (mentioned(name, "released") or FIGURE_NAME.search(name))
        if is_figure and mentioned(name, "solved") and not mentioned(name, "released"):
            reason = "only a model answer shows it"
        elif TELLING_NAME.search(name.lower()) and not is_used:
            reason = "its name suggests that it holds solutions"
        elif ".ipynb" in name and (name not in notebooks or COPY_NAME.search(stem)):
            reason = "it looks like a spare copy of a notebook"
        elif marker := next((marker for marker in markers if marker in text), None):
            reason = f"it holds {marker!r}"
        elif leaked := _leaked(secrets, text):
            reason = f"it holds the hidden part of {leaked}"
        else:
            continue
        yield (
            f"{course.relative(course.source(assignment.name) / name)} would go to students, but "
            f"{reason}. Move it away, or list it in c.Graphgrade.allowed_files."
        )


def stray_attachments(assignment: Assignment) -> Iterator[str]:
    """nbgrader clears a model answer's text, but leaves the pictures that were pasted into it."""
    for template in assignment.notebooks:
        for slot in template.slots:
            for name in slot.cell.get("attachments", {}) if slot.is_answer else ():
                if not any(form in slot.cell.source for form in (name, quote(name))):
                    yield (
                        f"{assignment.name}/{template.name}.ipynb, cell {slot.grade_id}: the model "
                        f"answer's attachment {name} would go to students. Remove it."
                    )


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _secrets(template: Template) -> Iterator[tuple[str, list[str]]]:
    """For each cell with a hidden part, the lines that a file must hold to give it away."""
    for slot, solved, released in zip(
        template.slots, template.solved.cells, template.released.cells, strict=True
    ):
        public = {_squeeze(line) for line in released.source.split("\n")}
        lines = [_squeeze(line) for line in solved.source.split("\n")]
        code = [line for line in lines if line and not line.startswith("#")]
        if hidden := [line for line in code if line not in public]:
            # A one-line answer is a secret only under its own function's name.
            needed = hidden + [
                f"def{name}(" for name in slot.names if f"def{name}(" in "".join(code)
            ]
            if len("".join(needed)) >= SECRET_LENGTH:
                yield f"{template.name}/{slot.grade_id}", needed


def _leaked(secrets: dict[str, list[str]], text: str) -> str | None:
    text = _squeeze(text)
    return next((cell for cell, lines in secrets.items() if all(s in text for s in lines)), None)
