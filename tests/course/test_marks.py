"""The course through the real graders, from submitted/ to the gradebook."""

import shutil

import pytest

from graphgrade.course import Course
from tests.course import bank
from tests.graphgrade.helpers import graphgrade, marks, run, write

COLAB1 = bank.ROOT / "source" / "colab1" / "colab1.ipynb"


def copy_of_course(root, assignment):
    for folder in ("source", "release"):
        shutil.copytree(bank.ROOT / folder / assignment, root / folder / assignment)
    shutil.copy(bank.ROOT / "nbgrader_config.py", root)
    return Course.open(root)


def answers_of(student, path):
    """`mixed` is right in another style, and wrong in every second exercise."""
    if student != "mixed":
        return bank.model_answers(path) if student == "model" else {}
    right = is_right("mixed", path)
    entries = reversed(bank.bank_entries(path))
    return {each.exercise: each.code for each in entries if each.is_right == right[each.exercise]}


def is_right(student, path):
    return {
        exercise: student == "model" or (student == "mixed" and number % 2 == 0)
        for number, exercise in enumerate(bank.model_answers(path))
    }


def submit(course, students, paths):
    for path in paths:
        for student in students:
            notebook = bank.answered(path, answers_of(student, path))
            for cell in notebook.cells:
                cell.source = "In words." if cell.source == "YOUR ANSWER HERE" else cell.source
            write(course.submitted(path.parent.name, student) / path.name, notebook)


def assert_marked_rightly(course, students, paths):
    found = marks(course, paths[0].parent.name)
    for path in paths:
        tests = [cell for cell in bank.read(path).cells if bank.is_test(cell)]
        for student in students:
            full = dict.fromkeys(bank.model_answers(path), True)
            for cell in tests:
                score = found[student, path.stem, cell.id]
                full[bank.exercise_of(cell.id)] &= score == bank.flags(cell)["points"]
                assert student != "blank" or score == 0
            assert full == is_right(student, path), student


@pytest.mark.parametrize("assignment", ["colab1", "hw2", "link_prediction"])
def test_graphgrade_gives_the_model_all_a_blank_nothing_and_the_bank_its_due(assignment, tmp_path):
    course = copy_of_course(tmp_path, assignment)
    paths = [path for path in bank.NOTEBOOKS if path.parent.name == assignment]
    submit(course, ["model", "blank", "mixed"], paths)
    graphgrade(course, "grade", assignment, "--jobs", 1, "--no-verify")
    assert_marked_rightly(course, ["model", "blank", "mixed"], paths)


def test_plain_nbgrader_gives_colab1_the_same_marks(tmp_path):
    course = copy_of_course(tmp_path, "colab1")
    (tmp_path / "nbgrader_config.py").write_text("")
    course = Course.open(tmp_path)
    run(tmp_path, "nbgrader", "generate_assignment", "colab1", "--force")
    generated, ours = bank.read(course.release("colab1") / COLAB1.name), bank.answered(COLAB1, {})
    assert generated.cells == ours.cells

    submit(course, ["model", "blank", "mixed"], [COLAB1])
    run(tmp_path, "nbgrader", "autograde", "colab1")
    assert_marked_rightly(course, ["model", "blank", "mixed"], [COLAB1])

    model, blank = (course.submitted("colab1", name) / COLAB1.name for name in ("model", "blank"))
    assert "Success!" in run(tmp_path, "nbgrader", "validate", model)
    assert "VALIDATION FAILED ON 14 CELL(S)" in run(tmp_path, "nbgrader", "validate", blank)
