"""A correction finds the student's notebook, whatever it is called and however old it is."""

import shutil

import pytest

import graphstep as package
from tests.graphgrade.helpers import RIGHT, notebook, read, snapshot, text_cell, write
from tests.graphstep.student.helpers import (
    FIXED,
    answer,
    editing,
    graphstep,
    lesson,
    publish,
    retype,
    sources,
)

FIXED_AGAIN = {**FIXED, "text-7": "Write `mean`, the arithmetic mean of a list of numbers."}


def correct(fixes=FIXED):
    publish("ps1/hw1.ipynb", retype(lesson(), **fixes))
    return graphstep("init")


def has(path, **texts):
    return sources(read(path)) == sources(retype(lesson(), **texts))


@pytest.fixture(params=["stamped", "stamp dropped"])
def work(course, request):
    with editing(course / "ps1/hw1.ipynb") as nb:
        retype(nb, **RIGHT)
        if request.param == "stamp dropped":
            del nb.metadata["graphstep"]
    return course / "ps1/hw1.ipynb"


@pytest.mark.parametrize("corrections", [[FIXED], [FIXED, FIXED_AGAIN]])
def test_an_old_version_saved_over_a_correction_is_corrected_again(work, corrections):
    in_the_editor = work.read_bytes()
    for fixes in corrections:
        correct(fixes)
    work.write_bytes(in_the_editor)
    assert "has been corrected" in graphstep("check", "ps1")
    assert "your work carried over" in graphstep("init")
    assert has(work, **fixes, **RIGHT)
    assert "has been corrected" not in graphstep("check", "ps1")
    assert "up to date" in graphstep("init")


@pytest.mark.parametrize("name", ["final (1).ipynb", "week 1/hw1.ipynb", "hw1.ipynb.txt"])
def test_a_renamed_notebook_is_corrected_and_gets_no_blank_copy(course, work, name):
    (work.parent / name).parent.mkdir(exist_ok=True)
    renamed = work.rename(work.parent / name)
    assert f"yours is my-course/ps1/{name}" in graphstep("init")
    assert f"ps1/{name}: corrected" in correct()
    assert has(renamed, **FIXED, **RIGHT)
    assert list(snapshot(course / "ps1")) == [renamed]


def test_a_renamed_folder_is_still_the_assignment(course, work):
    folder = work.parent.rename(course / "week 1")
    correct()
    assert not (course / "ps1").exists()
    assert has(folder / "hw1.ipynb", **FIXED, **RIGHT)
    assert "2 of 2 coding exercises pass" in graphstep("submit", "ps1")
    assert package.progress().rows[0].last_check == "2 of 2 exercises pass"


def test_each_copy_is_corrected_from_its_own_version(course, work):
    old = work.read_bytes()
    correct()
    answer(work, why="Second thoughts.")
    work.with_name("first try.ipynb").write_bytes(old)
    correct(FIXED_AGAIN)
    assert has(work, **FIXED_AGAIN, **{**RIGHT, "why": "Second thoughts."})
    assert has(work.with_name("first try.ipynb"), **FIXED_AGAIN, **RIGHT)


def test_a_notebook_moved_out_of_its_folder_is_replaced_and_then_left_alone(course, work):
    moved = work.rename(course / "hw1.ipynb")
    assert "Copied 1 file " in graphstep("init")
    correct()
    assert has(work, **FIXED)
    assert has(moved, **RIGHT)


def test_the_students_own_notebooks_are_not_copies(course, work):
    scratch = notebook(text_cell("text-1", "My notes"))
    scratch.metadata = read(work).metadata
    path = write(work.with_name("notes.ipynb"), scratch)
    work.unlink()
    assert "Copied 1 file " in correct()
    assert read(path) == scratch


def test_a_copy_of_an_unrecorded_version_is_never_called_up_to_date(course):
    answer(course / "ps1/hw1.ipynb", **RIGHT)
    shutil.rmtree(course / ".graphstep")
    for _ in range(2):
        assert "Copy your answers into hw1-corrected-1.ipynb" in correct()
        answer(course / "ps1/hw1-corrected-1.ipynb", add=RIGHT["add"])
    assert has(course / "ps1/hw1.ipynb", **RIGHT)
    assert len(snapshot(course / "ps1")) == 2


def test_solution_markers_in_an_answer_do_not_hide_a_copy(work):
    pasted = f"### BEGIN SOLUTION\n{RIGHT['add']}\n### END SOLUTION"
    answer(work, add=pasted)
    correct()
    assert has(work, **FIXED, **{**RIGHT, "add": pasted})
