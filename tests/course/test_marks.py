"""The course through the real graders, from submitted/ to the gradebook."""

import shutil

import pytest

from graphgrade.assignment.generate import generate
from graphgrade.assignment.verdicts import halves
from graphgrade.course import Course
from graphgrade.repair import repair
from tests.course import bank
from tests.graphgrade.helpers import graphgrade, marks, records, run, write

COLAB1 = bank.ROOT / "source" / "colab1" / "colab1.ipynb"
ASSIGNMENTS = ["colab1", "hw2", "link_prediction"]
STUDENTS = ["model", "blank", "mixed", "earlier"]


def copy_of_course(root, assignment):
    for folder in ("source", "release"):
        shutil.copytree(bank.ROOT / folder / assignment, root / folder / assignment)
    shutil.copy(bank.ROOT / "nbgrader_config.py", root)
    return Course.open(root)


def answers_of(student, path):
    """`mixed` is right in another style, and wrong in every second exercise.

    So is `earlier`, who wrote in the notebooks of the first release.
    """
    if student in ("model", "blank"):
        return bank.model_answers(path) if student == "model" else {}
    right = is_right("mixed", path)
    entries = reversed(bank.bank_entries(path))
    return {each.exercise: each.code for each in entries if each.is_right == right[each.exercise]}


def is_right(student, path):
    return {
        exercise: student == "model" or (student != "blank" and number % 2 == 0)
        for number, exercise in enumerate(bank.model_answers(path))
    }


def submit(course, students, paths):
    for path in paths:
        for student in students:
            release = bank.FIRST_RELEASE if student == "earlier" else bank.ROOT / "release"
            notebook = bank.answered(path, answers_of(student, path), release)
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


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_graphgrade_gives_the_model_all_a_blank_nothing_and_the_bank_its_due(assignment, tmp_path):
    course = copy_of_course(tmp_path, assignment)
    paths = [path for path in bank.NOTEBOOKS if path.parent.name == assignment]
    submit(course, STUDENTS, paths)
    graphgrade(course, "grade", assignment, "--jobs", 1, "--no-verify")
    assert_marked_rightly(course, STUDENTS, paths)


def test_plain_nbgrader_gives_colab1_the_same_marks(tmp_path):
    course = copy_of_course(tmp_path, "colab1")
    (tmp_path / "nbgrader_config.py").write_text("")
    course = Course.open(tmp_path)
    run(tmp_path, "nbgrader", "generate_assignment", "colab1", "--force")
    generated, ours = bank.read(course.release("colab1") / COLAB1.name), bank.answered(COLAB1, {})
    assert generated.cells == ours.cells

    submit(course, STUDENTS, [COLAB1])
    run(tmp_path, "nbgrader", "autograde", "colab1")
    assert_marked_rightly(course, STUDENTS, [COLAB1])

    model, blank = (course.submitted("colab1", name) / COLAB1.name for name in ("model", "blank"))
    assert "Success!" in run(tmp_path, "nbgrader", "validate", model)
    assert "VALIDATION FAILED ON 14 CELL(S)" in run(tmp_path, "nbgrader", "validate", blank)


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_blank_notebook_of_the_first_release_is_still_seen_to_be_blank(assignment):
    for template in generate(Course.open(bank.ROOT), assignment).notebooks:
        earlier = bank.read(bank.FIRST_RELEASE / assignment / f"{template.name}.ipynb")
        now, then = repair(template.released, template), repair(earlier, template)
        assert len(then.unanswered) == template.answers and then.no_response == now.no_response


@pytest.mark.parametrize("path", bank.GRADED_NOTEBOOKS, ids=bank.name_of)
def test_every_test_has_a_verdict(path):
    tests = filter(bank.is_test, bank.read(path).cells)
    assert [cell.id for cell in tests if not halves(cell.source)] == []


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_no_mutant_keeps_full_marks_unless_it_is_recorded_as_right(assignment):
    graphgrade(Course.open(bank.ROOT), "audit", assignment, "--jobs", 1)


SLIPS = {
    "colab1/colab1": {
        "edge_probabilities": "def edge_probabilities(emb, edges):\n"
        "    return (emb(edges[0]) * emb(edges[1])).mean(1).sigmoid()",
        "train": "def train(emb, loss_fn, sigmoid, label, edges):\n"
        "    optimizer = torch.optim.SGD(emb.parameters(), lr=0.1, momentum=0.9)\n"
        "    for _ in range(500):\n"
        "        optimizer.zero_grad()\n"
        "        loss_fn(edge_probabilities(emb, edges), label).backward()\n"
        "        optimizer.step()",
    },
    "link_prediction/1_similarity": {
        "common_neighbours": "def common_neighbours(G, u, v):\n    return len(G[u])",
        "jaccard": "def jaccard(G, u, v):\n"
        "    return common_neighbours(G, u, v) / (len({*G[u], *G[v]}) or 1)",
    },
}


@pytest.mark.parametrize(("name", "lost"), list(zip(SLIPS, [5, 2], strict=True)))
def test_a_right_answer_that_calls_a_wrong_one_loses_nothing(name, lost, tmp_path):
    path = bank.ROOT / "source" / f"{name}.ipynb"
    course, assignment = copy_of_course(tmp_path, path.parent.name), path.parent.name
    notebook = bank.answered(path, bank.model_answers(path) | SLIPS[name])
    write(course.submitted(assignment, "slipped") / path.name, notebook)
    graphgrade(course, "grade", assignment, "--no-verify", status=(0, 3))
    tests = records(course, assignment)["slipped"].tests[path.stem].values()
    assert sum(test.max_score - test.score for test in tests) == lost
