"""graphgrade beside nbgrader, on courses that were set up for nbgrader alone."""

import shutil
from pathlib import Path

import nbgrader
from nbgrader import api

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade import helpers as h
from tests.graphgrade.helpers import RIGHT

EXAMPLE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"


def gradebook_contents(course):
    """Everything that Formgrader shows, without the random row ids."""

    def rows(gradebook, kind):
        found = [
            {key: value for key, value in row.to_dict().items() if key != "id"}
            for row in gradebook.db.query(kind)
        ]
        return sorted(found, key=repr)

    kinds = [api.SourceCell, api.GradeCell, api.TaskCell, api.SolutionCell, api.Notebook]
    kinds += [api.Grade, api.Comment, api.SubmittedNotebook, api.SubmittedAssignment]
    with open_gradebook(course) as gradebook:
        return {kind.__name__: rows(gradebook, kind) for kind in kinds}


def test_nbgraders_example_course_gets_nbgraders_release_and_marks(tmp_path):
    theirs, ours = tmp_path / "theirs", tmp_path / "ours"
    for folder in ("source", "submitted"):
        shutil.copytree(EXAMPLE / folder, theirs / folder)
    (theirs / "nbgrader_config.py").write_text(
        "c.IncludeHeaderFooter.header = 'source/header.ipynb'"
    )
    shutil.copytree(theirs, ours)
    h.run(theirs, "nbgrader", "generate_assignment", "ps1")
    h.run(theirs, "nbgrader", "autograde", "ps1")
    theirs, ours = Course.open(theirs), Course.open(ours)

    h.graphgrade(ours, "release", "ps1")
    h.graphgrade(ours, "grade", "ps1")
    for path in theirs.release("ps1").iterdir():
        assert (ours.release("ps1") / path.name).read_bytes() == path.read_bytes()
    expected = gradebook_contents(theirs)
    assert gradebook_contents(ours) == expected
    assert h.scores(ours) == {"bitdiddle": 1.5, "hacker": 3}

    # graphgrade can take over a course that nbgrader has released, graded and had marked by hand.
    (theirs.root / "nbgrader_config.py").write_text("")
    h.mark_by_hand(theirs, "hacker", "sum_of_squares_equation", 1, name="problem1")
    h.graphgrade(theirs, "grade", "ps1")
    assert h.scores(theirs) == {"bitdiddle": 1.5, "hacker": 4}


def test_autotest_lines_become_tests(tmp_path):
    nb = h.notebook(
        h.answer_cell("add", h.function("add(a, b)", "return a + b")),
        h.graded_cell("add-test", 2, "### AUTOTEST add(1, 2)", "### HASHED AUTOTEST add(40, 2)"),
    )
    shutil.copy(EXAMPLE / "autotests.yml", tmp_path)
    course = h.released_course(tmp_path, hw1=nb)
    h.submit(course, "right", h.answered(course, add=RIGHT["add"]))
    h.submit(course, "wrong", h.answered(course, add=h.WRONG["add"]))
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == {"right": 2, "wrong": 0}


def test_a_courses_own_layout_and_settings_are_followed(tmp_path):
    config = """
c.CourseDirectory.directory_structure = "{assignment_id}/{nbgrader_step}/{student_id}"
c.CourseDirectory.source_directory = "master"
c.CourseDirectory.submitted_directory = "inbox"
c.CourseDirectory.db_url = "sqlite:///marks.db"
c.CourseDirectory.student_id_exclude = "tutor"
c.Graphgrade.environment = {"BONUS": "1"}
c.IncludeHeaderFooter.footer = "footer.ipynb"
c.Autograde.exclude_overwriting = {"ps1": ["parts.py"]}
c.Autograde.post_convert_hook = lambda student, **_: open(f"{student}.done", "w").close()
""".replace("marks.db", str(tmp_path / "marks.db"))
    (tmp_path / "nbgrader_config.py").write_text(config)
    nb = h.notebook(h.graded_cell("parts", 4, "from parts import DONE\nDONE"))
    h.write(tmp_path / "ps1" / "master" / "hw1.ipynb", nb)
    (tmp_path / "ps1" / "master" / "parts.py").write_text("DONE = 0")
    h.write(tmp_path / "footer.ipynb", h.notebook(h.task_cell("style", 2, "Write tidily.")))
    course = Course.open(tmp_path)
    released = generate(course, "ps1").notebooks[0].released
    done = "import os; DONE = 1.5 + int(os.environ['BONUS'])"
    for student in ("student-01", "tutor"):
        h.write(tmp_path / "ps1" / "inbox" / student / "hw1.ipynb", released)
        (tmp_path / "ps1" / "inbox" / student / "parts.py").write_text(done)

    h.graphgrade(course, "grade", "ps1")
    assert h.marks(course) == {
        ("student-01", "hw1", "parts"): 2.5,
        ("student-01", "hw1", "style"): None,
    }
    assert (tmp_path / "ps1" / "autograded" / "student-01" / "hw1.ipynb").exists()
    assert (tmp_path / "marks.db").exists() and (tmp_path / "student-01.done").exists()
