"""Repair at full size, on this course's own notebooks."""

from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import v4

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from graphgrade.repair import locate, repair
from tests.course.bank import ROOT
from tests.graphgrade import damage

GRADED = ["colab1", "hw2", "link_prediction"]


@pytest.fixture(scope="module")
def templates():
    course = Course.open(ROOT)
    return {name: generate(course, name).notebooks for name in course.assignments()}


def solved(template):
    """The release with the model answers typed in."""
    nb = deepcopy(template.released)
    for cell, slot, model in zip(nb.cells, template.slots, template.solved.cells, strict=True):
        if slot.is_answer:
            cell.source = model.source
    return nb


def graded_cells(nb, template):
    cells = repair(nb, template).notebook.cells
    return [(c.id, c.cell_type, c.source) for c in cells if "nbgrader" in c.metadata]


@pytest.mark.parametrize("name", GRADED)
def test_stripped_and_renamed_notebooks_are_told_from_all_others(templates, name):
    files = {
        f"{assignment}/{number}.ipynb": v4.writes(damage.strip(solved(template))).encode()
        for assignment in templates
        for number, template in enumerate(templates[assignment])
    }
    others = [template for other in templates if other != name for template in templates[other]]
    located = locate(files, templates[name], others)
    assert not any(", not " in note for note in located.notes)
    for number, template in enumerate(templates[name]):
        path, nb = located.found[template.name]
        assert path == f"{name}/{number}.ipynb"
        assert graded_cells(nb, template) == graded_cells(solved(template), template)


@settings(max_examples=60)
@given(data=st.data())
def test_after_harmless_damage_each_test_follows_the_same_answers(templates, data):
    template = data.draw(st.sampled_from([t for name in GRADED for t in templates[name]]))
    nb = solved(template)
    assert graded_cells(data.draw(damage.damaged(nb)), template) == graded_cells(nb, template)
