import pytest

from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade import damage
from tests.graphgrade import helpers as h


def test_a_release_fills_the_folder_and_the_gradebook(tmp_path):
    course = h.tiny_course(tmp_path)
    h.tiny_course(tmp_path, assignment="tutorials", tour=h.notebook(h.text_cell("t", "Hello")))
    (course.source("ps1") / "data.csv").write_text("1,2")
    withdrawn = h.write(course.source("ps1") / "withdrawn.ipynb", h.notebook())
    h.graphgrade(course, "release")
    withdrawn.unlink()
    output = h.graphgrade(course, "release")
    assert "Released release/ps1 (tests: 2, points: 9)" in output
    assert sorted(p.name for p in course.release("ps1").iterdir()) == ["data.csv", "hw1.ipynb"]
    with open_gradebook(course) as gradebook:
        assert {a.name: a.max_score for a in gradebook.assignments} == {"ps1": 9, "tutorials": 0}
    assert "nothing to grade" in h.graphgrade(course, "grade", "tutorials")


@pytest.mark.parametrize(
    ("cell", "source", "message"),
    [
        (
            "add",
            h.function("add(a, b)", "return 3"),
            "ps1/hw1.ipynb, cell add-test, line 3: the model solution earns 0 of 2",
        ),
        ("setup", "import maths", "First error: ModuleNotFoundError"),
        ("mean-test", "assert callable(mean)", "cell mean-test: a blank notebook earns 3 of 3"),
        ("mean-test", "### BEGIN HIDDEN TEST", "cell 7 (mean-test), line 1"),
    ],
)
def test_a_refused_release_names_the_cell_and_changes_nothing(tmp_path, cell, source, message):
    course = h.tiny_course(tmp_path, hw1=damage.edit(h.tiny_notebook(), cell, source))
    h.write(course.release("ps1") / "hw1.ipynb", h.notebook())
    before = h.snapshot(tmp_path)
    assert message in h.graphgrade(course, "release", "ps1", status=1)
    assert h.snapshot(tmp_path) == before


def test_a_free_point_can_be_allowed(tmp_path):
    nb = damage.edit(h.tiny_notebook(), "mean-test", "pass")
    assert "free_points" in h.graphgrade(h.tiny_course(tmp_path, hw1=nb), "release", status=1)
    config = "c.Graphgrade.free_points = ['mean-*']"
    h.graphgrade(h.tiny_course(tmp_path, hw1=nb, config=config), "release")
