"""Each exercise is judged alone, with every other answer blank, so it also scores independently."""

from collections import Counter
from functools import cache

import matplotlib
import pytest
from nbgrader.preprocessors import ClearSolutions

from graphstep import checks
from tests.course import bank

matplotlib.use("agg")


@cache
def blank_cells(path):
    """The cells that marks depend on, with the hidden tests in and the solutions out."""
    notebook, _ = ClearSolutions().preprocess(bank.read(path), {})
    return [cell for cell in notebook.cells if cell.cell_type == "code" and not bank.is_demo(cell)]


def failures(path, exercise, code):
    cells = blank_cells(path)
    tests = [cell for cell in cells if bank.is_test(cell) and bank.exercise_of(cell.id) == exercise]
    namespace = {"__name__": "__main__"}
    found = []
    for cell in cells[: cells.index(tests[-1]) + 1]:
        if not bank.is_test(cell):
            bank.run_cell(code if cell.id == exercise else cell.source, cell.id, namespace)
        elif cell in tests:
            try:
                bank.run_cell(cell.source, cell.id, namespace)
            except checks.CheckFailed as failure:
                found.append(failure)
    return found


def cases(is_right):
    return [
        pytest.param(path, entry, id=f"{bank.name_of(path)}/{entry.exercise}/{entry.why[:50]}")
        for path in bank.GRADED_NOTEBOOKS
        for entry in bank.bank_entries(path)
        if entry.is_right == is_right
    ]


EXERCISES = [
    pytest.param(path, exercise, id=f"{bank.name_of(path)}/{exercise}")
    for path in bank.GRADED_NOTEBOOKS
    for exercise in bank.model_answers(path)
]


@pytest.mark.parametrize(("path", "exercise"), EXERCISES)
def test_the_model_answer_passes(path, exercise):
    assert not [str(each) for each in failures(path, exercise, bank.model_answers(path)[exercise])]


@pytest.mark.parametrize(("path", "exercise"), EXERCISES)
def test_the_bank_has_three_wrong_answers_and_a_right_one(path, exercise):
    counts = Counter(each.is_right for each in bank.bank_entries(path) if each.exercise == exercise)
    assert counts[False] >= 3
    assert counts[True] >= 1


@pytest.mark.parametrize(("path", "entry"), cases(is_right=True))
def test_a_right_answer_keeps_full_marks(path, entry):
    assert not [str(each) for each in failures(path, entry.exercise, entry.code)]


@pytest.mark.parametrize(("path", "entry"), cases(is_right=False))
def test_a_wrong_answer_loses_marks_and_is_told_why_in_a_few_lines(path, entry):
    found = failures(path, entry.exercise, entry.code)
    assert found
    for failure in found:
        assert not isinstance(failure, checks.NotWritten)
        assert "NameError" not in str(failure), "the entry is broken, not plausibly wrong"
        assert len(str(failure).splitlines()) <= 8
