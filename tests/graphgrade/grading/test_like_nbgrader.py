"""What a course's settings and files can do to a mark under nbgrader, they do here."""

import pytest

from tests.graphgrade import helpers as h
from tests.graphgrade.week import HELD, exported, graded

STEP = """
from nbgrader.preprocessors import NbGraderPreprocessor

class NoFsum(NbGraderPreprocessor):
    def preprocess_cell(self, cell, resources, index):
        assert "explode" not in cell.source, resources["nbgrader"]["student"]
        cell.source = "" if "fsum" in cell.source else cell.source
        return cell, resources
"""
ANSWERS = {"add": h.RIGHT["add"], "mean": h.RIGHT["mean"]}


@pytest.mark.parametrize("added", ["append(NoFsum)", "prepend([NoFsum])"])
def test_a_courses_own_sanitising_step_is_run(tmp_path, added):
    course = h.released_course(tmp_path)
    h.submit(course, "fsum", h.answered(course, **ANSWERS))
    h.submit(course, "odd", h.answered(course, add="explode = 1"))
    assert graded(course) == {"fsum": 5, "odd": 0}

    course = h.tiny_course(tmp_path, config=f"{STEP}\nc.Autograde.sanitize_preprocessors.{added}")
    assert exported(course) == {"fsum": HELD, "odd": HELD}
    assert "NoFsum raised AssertionError('odd')" in h.graphgrade(course, "grade", "ps1", status=3)
    assert exported(course) == {"fsum": 2, "odd": HELD}


def test_a_courses_own_scoring_step_is_refused(tmp_path):
    config = f"{STEP}\nc.Autograde.autograde_preprocessors.append(NoFsum)"
    course = h.released_course(tmp_path, config=config)
    h.submit(course, "fsum", h.answered(course, **ANSWERS))
    assert "cannot run NoFsum" in h.graphgrade(course, "grade", "ps1", status=1)


def test_everyone_is_graded_again_when_a_readable_file_changes(tmp_path):
    (helper := tmp_path / "shared" / "answer.txt").parent.mkdir()
    helper.write_text("3")
    test = h.graded_cell("t", 2, f"assert add(1, 2) == int(open({str(helper)!r}).read())")
    source = h.notebook(h.answer_cell("add", h.function("add(a, b)", "return a + b")), test)
    config = f"c.Graphgrade.readable = [{str(helper.parent)!r}]\nc.Graphgrade.verify = False"
    course = h.released_course(tmp_path / "course", config=config, hw1=source)
    h.submit(course, "first", h.answered(course, add=h.RIGHT["add"]))
    assert graded(course) == {"first": 2}
    assert "1 unchanged" in h.graphgrade(course, "grade", "ps1")

    helper.write_text("30")
    h.submit(course, "second", h.answered(course, add=h.RIGHT["add"]))
    assert exported(course) == {"first": HELD, "second": HELD}
    assert graded(course) == {"first": 0, "second": 0}


def test_a_notebook_reads_what_an_earlier_one_wrote_and_nothing_of_another_students(tmp_path):
    save = "import pathlib\npathlib.Path('out').mkdir()\npathlib.Path('out/n').write_text('{}')"
    model = f"### BEGIN SOLUTION\n{save.format(7)}\n### END SOLUTION"
    reads = h.graded_cell("reads", 1, "assert open('out/n').read() == '7'")
    notebooks = {"a": h.notebook(h.answer_cell("save", model), reads), "b": h.notebook(reads)}
    notebooks["c"] = h.notebook(h.graded_cell("also", 1, reads.source))
    course = h.tiny_course(tmp_path, **notebooks)
    h.graphgrade(course, "release")
    for student, code in {"right": save.format(7), "wrong": save.format(8), "none": "1"}.items():
        h.submit(course, student, h.answered(course, "a", save=code), name="a.ipynb")
        for name in "bc":
            h.submit(course, student, h.answered(course, name), name=f"{name}.ipynb")
    assert graded(course) == {"right": 3, "wrong": 0, "none": 0}


def two_notebooks(root, first, test, hidden="assert True"):
    one = h.notebook(
        h.answer_cell("add", first), h.graded_cell("t", 1, "assert add(1, 2) == 3", hidden)
    )
    two = h.notebook(h.answer_cell("show", "pass"), h.graded_cell("u", 1, test))
    h.tiny_course(root, a=one, b=two)
    (root / "source/ps1/data.csv").write_text("given")
    return h.released_course(root, a=one, b=two)


def test_a_rewritten_data_file_and_an_empty_folder_reach_the_next_notebook_and_the_audit(tmp_path):
    first = "import os\nos.mkdir('out')\nopen('data.csv', 'w').write('clean')\n"
    first += h.function("add(a, b)", "return a + b")
    test = "assert open('data.csv').read() == 'clean' and os.listdir('out') == []"
    course = two_notebooks(tmp_path, first, f"import os\n{test}")
    h.submit(course, "s", h.answered(course, "a", add=first), name="a.ipynb")
    h.submit(course, "s", h.answered(course, "b"), name="b.ipynb")
    assert graded(course) == {"s": 2}
    assert "of 1 mutants, 1 lose marks" in h.graphgrade(course, "audit", "ps1")


def test_a_hidden_input_that_is_left_in_a_file_does_not_reach_the_feedback(tmp_path):
    model = h.function("add(a, b)", "return a + b")
    course = two_notebooks(tmp_path, model, "pass", "assert add(-4071, 7) == -4064")
    logs = "def add(a, b):\n    print(a, file=open('log', 'a'))\n    return a + b"
    h.submit(course, "s", h.answered(course, "a", add=logs), name="a.ipynb")
    h.submit(course, "s", h.answered(course, "b", show="print(open('log').read())"), name="b.ipynb")
    graded(course)
    h.graphgrade(course, "feedback", "ps1")
    assert "4071" in (course.autograded("ps1", "s") / "b.ipynb").read_text()
    assert "4071" not in (course.feedback("ps1", "s") / "ps1.html").read_text()


def test_the_same_work_gets_the_same_mark_under_an_unseeded_test(tmp_path):
    coins = [h.graded_cell(f"t{n}", 2**n, "assert random.random() < 0.5") for n in range(12)]
    source = h.notebook(h.setup_cell("setup", "import random"), *coins)
    course = h.released_course(tmp_path, hw1=source, config="c.Graphgrade.verify = False")
    for student in "abcdefgh":
        h.submit(course, student, h.answered(course))
    (mark,) = set(graded(course).values())
    h.graphgrade(course, "grade", "ps1", "--force")
    assert set(exported(course).values()) == {mark} and 0 < mark < 2**12 - 1
