"""Worked notebooks to publish after the deadline: the release, with the model answers in it."""

from copy import deepcopy

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

from graphgrade.assignment.generate import Assignment
from graphgrade.assignment.template import Template
from graphgrade.course import Course


def solution_files(course: Course, assignment: Assignment) -> dict[str, bytes]:
    return assignment.files | {
        f"{template.name}.ipynb": (nbformat.v4.writes(_worked(course, template)) + "\n").encode()
        for template in assignment.notebooks
    }


def _worked(course: Course, template: Template) -> NotebookNode:
    markers = ClearSolutions(config=course.config)
    notebook = deepcopy(template.released)
    for cell, slot, solved in zip(
        notebook.cells, template.slots, template.solved.cells, strict=True
    ):
        if not slot.is_answer:
            continue
        cell.source = "\n".join(
            line
            for line in solved.source.split("\n")
            if markers.begin_solution_delimeter not in line
            and markers.end_solution_delimeter not in line
        )
        for clear in (ClearHiddenTests, ClearMarkScheme):
            clear(config=course.config, enforce_metadata=False).preprocess_cell(cell, {}, 0)
        if "attachments" in solved:
            shown = [name for name in solved.attachments if f"attachment:{name}" in cell.source]
            cell.attachments = {name: solved.attachments[name] for name in shown}
    return notebook
