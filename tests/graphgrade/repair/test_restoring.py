"""Repairs, judged by running the repaired cells in order, here in the test's own process."""

import contextlib
from copy import deepcopy

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgrade.assignment.generate import generate
from graphgrade.assignment.template import Template
from graphgrade.repair import read_notebook, repair
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.helpers import RIGHT, WRONG, cell_named

BOTH = {"add-test", "mean-test"}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return generate(h.tiny_course(tmp_path_factory.mktemp("course")), "ps1").notebooks[0]


def answer(template, **answers):
    nb = deepcopy(template.released)
    for name, source in answers.items():
        damage.edit(nb, name, source)
    return nb


@pytest.fixture
def nb(template):
    return answer(template, **RIGHT)


def repaired(nb, template):
    result = repair(read_notebook(nbformat.v4.writes(nb).encode()), template)
    nbformat.validate(result.notebook)
    return result


def passed(result):
    names, namespace = set(), {}
    for cell in result.notebook.cells:
        if cell.cell_type == "code":
            with contextlib.suppress(Exception):
                exec(cell.source, namespace)
                if cell.metadata.get("nbgrader", {}).get("grade"):
                    names.add(cell.metadata.nbgrader.grade_id)
    return names


def test_an_undamaged_notebook_only_gains_its_hidden_tests(nb, template):
    result = repaired(nb, template)
    assert (result.notes, result.unanswered) == ([], set())
    assert [cell.id for cell in result.notebook.cells] == [cell.id for cell in nb.cells]
    assert "-33" in cell_named(result.notebook, "add-test").source
    assert passed(result) == BOTH
    assert passed(repaired(answer(template, **WRONG), template)) == set()


@pytest.mark.parametrize(
    ("harm", "note"),
    [
        (lambda nb: damage.duplicate(nb, "add"), "copied: add"),
        (lambda nb: damage.duplicate(nb, "add-test", to=0), "copied: add-test"),
        (lambda nb: damage.delete(nb, "setup", "add-test"), "missing, restored: setup, add-test"),
        (lambda nb: damage.edit(nb, "add-test", "assert False"), "restored: add-test"),
        (lambda nb: damage.move(nb, "mean-test", 0), "moved, put back: mean-test"),
        (lambda nb: damage.move(nb, "add", 99), "moved, put back: add"),
        (lambda nb: damage.retype(nb, "add", "markdown"), "type changed, put back: add"),
        (lambda nb: damage.retype(nb, "mean-test", "raw"), "type changed, put back: mean-test"),
        (lambda nb: damage.strip(nb, ids=False), "metadata lost"),
        (damage.strip, "metadata lost"),
    ],
)
def test_damage_is_undone_and_noted(nb, template, harm, note):
    result = repaired(harm(nb), template)
    assert passed(result) == BOTH
    assert cell_named(result.notebook, "why").source == RIGHT["why"]
    assert note in "\n".join(result.notes)


def test_the_later_copy_of_an_answer_counts_as_it_would_have_run(nb, template):
    assert passed(repaired(damage.duplicate(nb, "add", WRONG["add"]), template)) == {"mean-test"}
    nb = damage.duplicate(answer(template, **WRONG), "add", RIGHT["add"])
    assert passed(repaired(nb, template)) == {"add-test"}


def test_a_copy_below_the_test_does_not_change_the_mark(nb, template):
    assert passed(repaired(damage.duplicate(nb, "add", WRONG["add"], to=4), template)) == BOTH


@pytest.mark.parametrize("to", [2, 3, 6])
@pytest.mark.parametrize("editor", [lambda nb: nb, damage.strip])
def test_an_answer_written_in_a_copy_beats_the_stub_left_behind(template, to, editor):
    nb = editor(damage.duplicate(answer(template), "add", RIGHT["add"], to=to))
    assert passed(repaired(nb, template)) == {"add-test"}


def test_own_cells_run_where_they_stood(template):
    nb = damage.insert(
        answer(template, add="def add(a, b): return plus(a, b)"), "add", "plus = int.__add__"
    )
    damage.insert(nb, "add-test", "del plus")
    assert passed(repaired(nb, template)) == {"add-test"}


def test_a_restored_test_comes_after_the_answers_helper(template):
    nb = damage.insert(
        answer(template, add="def add(a, b): return plus(a, b)"), "add", "plus = int.__add__"
    )
    assert passed(repaired(damage.move(nb, "add-test", 0), template)) == {"add-test"}


def test_a_moved_answer_takes_its_helper_along(template):
    nb = damage.move(answer(template, add="add = plus", mean=RIGHT["mean"]), "add", 99)
    damage.insert(nb, "why", "from operator import add as plus")
    assert passed(repaired(nb, template)) == BOTH


def test_an_import_typed_into_a_locked_cell_is_kept(template):
    nb = answer(
        template,
        setup="import math\nimport operator\nmath = None",
        add="add = operator.add",
        mean=RIGHT["mean"],
    )
    assert passed(repaired(nb, template)) == BOTH


def test_two_answers_merged_into_one_cell_both_count(template):
    nb = damage.delete(answer(template, add=f"{RIGHT['add']}\n{RIGHT['mean']}"), "mean")
    result = repaired(nb, template)
    assert passed(result) == BOTH
    assert result.notes == ["answered in another cell: mean"]


def test_metadata_from_the_submission_is_never_believed(nb, template):
    damage.tag(nb, "add-test", "skip-execution")
    cell_named(nb, "add-test").metadata.nbgrader.points = 100
    cell_named(nb, "mean").metadata.nbgrader = "garbage"
    nb.cells.append(h.graded_cell("bonus", 50, "pass"))
    cells = repaired(nb, template).notebook.cells
    assert [c.metadata for c in cells] == [c.metadata for c in template.with_hidden_tests.cells] + [
        {}
    ]


def test_blank_answers_are_known_unless_answered_in_a_cell_beside_them(template):
    assert repaired(answer(template), template).unanswered == {"add", "mean", "why"}
    beside = damage.insert(answer(template), "why", "It commutes.", "markdown")
    assert repaired(beside, template).unanswered == {"add", "mean"}
    in_question = answer(template)
    cell_named(in_question, "why-text").source += "\n\nIt commutes."
    assert repaired(in_question, template).unanswered == {"add", "mean"}


def test_stripped_cells_with_nothing_to_tell_them_apart_go_by_their_place(tmp_path):
    source = h.notebook(
        h.text_cell("ask-1", "Why is the sky blue? Explain in a sentence or two."),
        h.written_cell("sky", 1, "Scattering."),
        h.text_cell("ask-2", "Why is grass green? Explain in a sentence or two."),
        h.written_cell("grass", 1, "Chlorophyll."),
        h.answer_cell("first", "x = 1"),
        h.graded_cell("first-test", 1, "assert x == 1"),
        h.answer_cell("second", "x = 2"),
        h.graded_cell("second-test", 1, "assert x == 2"),
    )
    template = generate(h.tiny_course(tmp_path, hw1=source), "ps1").notebooks[0]
    nb = answer(template, grass="Leaves.", second="x = 1 + 1")
    cell_named(nb, "ask-2").source += " Hm."
    result = repaired(damage.strip(nb), template)
    assert result.unanswered == {"sky", "first"}
    assert cell_named(result.notebook, "grass").source == "Leaves."
    assert passed(result) == {"second-test"}


def test_a_student_can_repair_against_the_release_alone(nb, template):
    result = repaired(damage.delete(nb, "add-test"), Template("hw1", template.released))
    assert cell_named(result.notebook, "add-test").source == "assert add(1, 2) == 3"


@settings(max_examples=150)
@given(data=st.data())
def test_harmless_damage_never_changes_which_tests_pass(template, data):
    answers = {
        name: choice[name]
        for name in WRONG
        if name in (choice := data.draw(st.sampled_from([RIGHT, WRONG, {}])))
    }
    nb = data.draw(damage.damaged(answer(template, **answers)))
    right = {f"{name}-test" for name in answers if answers[name] == RIGHT[name]}
    assert passed(repaired(nb, template)) == right
