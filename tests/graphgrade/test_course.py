import subprocess
import sys

import pytest

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution.configuration import limits
from graphgrade.gradebook.database import open_gradebook
from graphgrade.settings import read_settings
from tests.graphgrade import helpers as h


def test_help_imports_nothing_heavy():
    code = "import sys, graphgrade.cli; print({'nbgrader', 'nbformat', 'torch'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_users_error_is_one_line(tmp_path):
    assert "is not a course folder" in h.graphgrade(Course.open(tmp_path), "release", status=1)
    course = h.tiny_course(tmp_path)
    output = h.graphgrade(course, "grade", "ps2", status=1)
    assert output == "Error: There is no assignment called 'ps2'. This course has: ps1.\n"
    assert "no folder submitted/<student>/ps1" in h.graphgrade(course, "grade", "ps1", status=1)
    course.submitted("ps1", "student-01").mkdir(parents=True)
    assert "No student called 'x'" in h.graphgrade(
        course, "grade", "ps1", "--student", "x", status=1
    )
    (tmp_path / "gradebook.db").write_text("not a database, but long enough to be read as one")
    assert "The gradebook cannot be used" in h.graphgrade(course, "grade", "ps1", status=1)
    (tmp_path / "nbgrader_config.py").write_text("c.oops(")
    assert "nbgrader_config.py cannot be read" in h.graphgrade(course, "release", status=1)


def test_folders_are_listed_whatever_their_names_hold(tmp_path):
    course = h.tiny_course(tmp_path / "course [2027]")
    for student in ["Smith, Jr.", "a[1]", "학생", ".collect"]:
        course.submitted("ps1", student).mkdir(parents=True)
    assert course.assignments() == ["ps1"]
    assert course.students("ps1") == ["Smith, Jr.", "a[1]", "학생"]


def test_a_gradebook_is_made_without_an_activated_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with open_gradebook(h.tiny_course(tmp_path)) as gradebook:
        assert gradebook.assignments == []


@pytest.mark.parametrize(
    ("config", "seconds"),
    [
        ("c.Graphgrade.limits = {'cell_seconds': 5}", (5, 600)),
        ("c.ExecutePreprocessor.timeout = 900", (900, 1800)),
        ("c.Execute.timeout = -1", (600, 600)),
    ],
)
def test_limits_come_from_the_settings(tmp_path, config, seconds):
    found = limits(read_settings(h.tiny_course(tmp_path, config=config)))
    assert (found.cell_seconds, found.notebook_seconds) == seconds


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("c.Graphgrade.limits = {'seconds': 5}", "no limit 'seconds'. The limits are cell_seconds"),
        ("c.Graphgrade.limit = {}", "no setting Graphgrade.limit"),
        ("c.Graphgrade.jobs = 'many'", "expected an int"),
    ],
)
def test_a_mistyped_setting_is_refused(tmp_path, config, message):
    with pytest.raises(GraphgradeError, match=message):
        limits(read_settings(h.tiny_course(tmp_path, config=config)))


def test_settings_in_json_are_read_and_a_size_of_0_is_no_limit(tmp_path):
    settings = '{"CourseDirectory": {"submitted_directory": "inbox", "max_file_size": 0}}'
    (tmp_path / "nbgrader_config.json").write_text(settings)
    course = h.released_course(tmp_path)
    h.write(tmp_path / "inbox/s01/ps1/hw1.ipynb", h.answered(course, **h.RIGHT))
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == {"s01": 5}
