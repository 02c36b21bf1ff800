from copy import deepcopy

import pytest
from nbformat import v4

from graphgrade.assignment.generate import generate
from graphgrade.assignment.template import Template
from graphgrade.repair import locate
from tests.graphgrade import damage
from tests.graphgrade import helpers as h


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    course = h.tiny_course(root, hw1=h.tiny_notebook(), hw2=h.second_notebook())
    return generate(course, "ps1").notebooks


def saved(template, harm=lambda nb: nb, **answers):
    nb = deepcopy(template.released)
    for name, source in answers.items():
        damage.edit(nb, name, source)
    return v4.writes(harm(nb)).encode()


def chosen(located):
    return {name: path for name, (path, _) in located.found.items()}


@pytest.mark.parametrize(
    "path", ["hw1 (1).ipynb", "ps1/work/hw1.ipynb", "HW1.IPYNB", "숙제.ipynb", "hw1.ipynb.txt"]
)
def test_a_notebook_is_found_under_any_name(templates, path):
    located = locate({path: saved(templates[0], damage.strip), "._hw1.ipynb": b"\0"}, templates[:1])
    assert chosen(located) == {"hw1": path}
    assert (located.notes, located.problems) == ([f"graded {path} as hw1"], [])


def test_swapped_names_are_told_apart_by_content(templates):
    files = {"hw2.ipynb": saved(templates[0]), "hw1.ipynb": saved(templates[1])}
    assert chosen(locate(files, templates)) == {"hw1": "hw2.ipynb", "hw2": "hw1.ipynb"}


def test_of_several_candidates_the_fullest_is_chosen_and_reported(templates):
    blank, full = saved(templates[0]), saved(templates[0], **h.RIGHT)
    located = locate({"hw1.ipynb": blank, "hw1 (1).ipynb": full}, templates[:1])
    assert located.notes == ["graded hw1 (1).ipynb as hw1, not hw1.ipynb"]
    tied = {"hw1 (2).ipynb": full, "hw1 (10).ipynb": full}
    assert chosen(locate(tied, templates[:1])) == {"hw1": "hw1 (10).ipynb"}
    assert chosen(locate(tied | {"hw1.ipynb": full}, templates[:1])) == {"hw1": "hw1.ipynb"}


def test_one_missing_or_broken_notebook_is_a_problem_and_the_other_is_found(templates):
    files = {"hw1.ipynb": saved(templates[0])}
    assert locate(files, templates).problems == ["hw2 is not graded: no usable notebook was found"]
    located = locate(files | {"b.ipynb": saved(templates[1])[:200]}, templates)
    assert chosen(located) == {"hw1": "hw1.ipynb"}
    assert "b.ipynb cannot be read: it is cut short" in located.problems[1]


def test_a_broken_attempt_beside_a_readable_one_is_a_problem(templates):
    good = saved(templates[0])
    located = locate({"hw1.ipynb": good[:200], "hw1-old.ipynb": good}, templates[:1])
    assert chosen(located) == {"hw1": "hw1-old.ipynb"}
    assert "hw1.ipynb cannot be read" in located.problems[0]


@pytest.mark.parametrize("path", ["hw1.ipynb - Colab.pdf", "hw1.ipynb:Zone.Identifier"])
def test_another_kind_of_file_named_after_the_notebook_is_no_problem(templates, path):
    located = locate({"hw1.ipynb": saved(templates[0], **h.RIGHT), path: b"%PDF"}, templates[:1])
    assert (chosen(located), located.problems) == ({"hw1": "hw1.ipynb"}, [])


def test_the_wrong_assignment_under_the_right_name_is_a_problem(templates):
    located = locate({"hw1.ipynb": saved(templates[1])}, templates[:1])
    assert not located.found
    assert located.problems[1] == "hw1.ipynb is not a notebook of this assignment"


def test_another_assignment_with_the_same_cell_ids_is_named(templates):
    other = h.notebook(
        h.setup_cell("setup", "import math"),
        h.answer_cell("add", "def append(a, b): ..."),
        h.graded_cell("add-test", 1, "assert append([], 1) == [1]"),
    )
    files = {"hw1.ipynb": v4.writes(other).encode()}
    located = locate(files, templates[:1], [Template("ps2/lists", other)])
    assert not located.found
    assert "is ps2/lists, which belongs to another assignment" in located.problems[1]


def test_a_scratch_notebook_is_only_noted(templates):
    scratch = v4.writes(h.notebook(v4.new_code_cell("import math"))).encode()
    located = locate(
        {"hw1.ipynb": saved(templates[0], **h.RIGHT), "Untitled.ipynb": scratch}, templates[:1]
    )
    assert (len(located.notes), located.problems) == (1, [])
