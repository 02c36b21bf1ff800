import shutil
from pathlib import Path

import nbformat

from graphgrade.course import Course
from tests.graphgrade import helpers
from tests.graphgrade.helpers import cell_named, graphgrade, read, tiny_course


def test_solutions_have_the_model_answers_and_no_hidden_test_or_mark_scheme(tmp_path):
    source = helpers.tiny_notebook()
    scheme = "Plot it.\n=== BEGIN MARK SCHEME ===\nOne mark an axis.\n=== END MARK SCHEME ==="
    source.cells.append(helpers.task_cell("plot", 2, scheme))
    course = tiny_course(tmp_path, hw1=source)
    (course.source("ps1") / "data.csv").write_text("1,2")

    graphgrade(course, "solutions", "ps1")

    path = tmp_path / "solutions/ps1/hw1.ipynb"
    worked = read(path)
    nbformat.validate(worked)
    assert cell_named(worked, "add").source == "def add(a, b):\n    return a + b"
    assert cell_named(worked, "why").source.startswith("Addition commutes.")
    assert cell_named(worked, "add-test").source == "assert add(1, 2) == 3"
    assert not any(secret in path.read_text() for secret in ("-40", "HIDDEN", "an axis", "BEGIN"))
    assert (path.parent / "data.csv").read_text() == "1,2"
    exec("\n".join(cell.source for cell in worked.cells if cell.cell_type == "code"), {})


def test_a_mistyped_marker_publishes_nothing(tmp_path):
    source = helpers.tiny_notebook()
    test = cell_named(source, "add-test")
    test.source = test.source.replace("HIDDEN TESTS", "HIDDEN TEST")
    said = graphgrade(tiny_course(tmp_path, hw1=source), "solutions", "ps1", status=1)
    assert "add-test" in said and not (tmp_path / "solutions").exists()


def test_this_courses_solutions_hold_no_mark_scheme(tmp_path):
    shutil.copytree(Path(__file__).parents[3] / "source", tmp_path / "source")
    course = Course.open(tmp_path)
    for name in course.assignments():
        graphgrade(course, "solutions", name)
    texts = [path.read_text().lower() for path in tmp_path.glob("solutions/*/*.ipynb")]
    assert len(texts) >= 12 and not any("mark scheme" in text for text in texts)
