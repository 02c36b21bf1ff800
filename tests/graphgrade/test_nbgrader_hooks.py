"""nbgrader's own commands, in a course with this repository's nbgrader_config.py."""

import asyncio
import csv
import shutil
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.helpers import RIGHT


@pytest.fixture
def course(tmp_path):
    h.released_course(tmp_path)
    shutil.copy(Path(__file__).parents[2] / "nbgrader_config.py", tmp_path)
    return Course.open(tmp_path)


def formgrader(course):
    """The object that Formgrader's buttons call."""
    return NbGraderAPI(course.directory, config=course.config)


def hand_in(course):
    source = course.source("ps1") / "hw1.ipynb"
    peeking = f"def add(a, b):\n    open({str(source)!r}).close()\n    return a + b"
    noisy = "import sys\ndef mean(v):\n    print('hm', file=sys.stderr)\n    return sum(v) / len(v)"
    nb = damage.duplicate(h.answered(course, add=peeking, mean=noisy), "mean-test")
    h.submit(course, "student-01", damage.strip(nb), name="work/hw1 (1).ipynb")
    h.submit(course, "student-02", damage.tag(h.answered(course), "add-test", "skip-execution"))
    h.submit(course, "student-03", h.answered(course, **RIGHT)).write_text("{")


def test_nbgrader_autograde_repairs_scores_and_isolates(course):
    hand_in(course)
    output = h.run(course.root, "nbgrader", "autograde", "ps1", status=1)
    assert "need attention: student-03" in output and "Traceback" not in output
    assert h.scores(course) == {"student-01": 3, "student-02": 0, "student-03": 0}
    assert "2 unchanged" in h.graphgrade(course, "grade", "ps1", status=3)


def test_nbgrader_export_gives_no_zero_for_work_without_a_final_mark(course):
    h.submit(course, "=1+1", h.answered(course, **RIGHT))
    h.submit(course, "broken", h.answered(course)).write_text("{")
    h.submit(course, "unmarked", h.answered(course, **RIGHT))
    h.graphgrade(course, "grade", "ps1", status=3)
    h.mark_by_hand(course, "=1+1", "why", 3)
    h.run(course.root, "nbgrader", "export")
    rows = csv.DictReader((course.root / "grades.csv").read_text("utf-8-sig").splitlines())
    assert {row["student_id"]: (row["score"], row["status"]) for row in rows} == {
        "'=1+1": ("8", "graded"),
        "broken": ("", "needs attention"),
        "unmarked": ("", "manual marking unfinished"),
    }


def test_formgraders_autograde_button_does_the_same(course):
    hand_in(course)

    async def click(student):  # Formgrader calls from inside its server's event loop.
        return formgrader(course).autograde("ps1", student)

    assert asyncio.run(click("student-01"))["success"]
    assert h.scores(course) == {"student-01": 3}
    assert formgrader(course).get_autograded_students("ps1") == {"student-01"}
    broken = asyncio.run(click("student-03"))
    assert not broken["success"] and "cut short" in broken["log"]


def test_generate_assignment_refuses_leaks_and_takes_a_new_test_after_grading(course):
    h.submit(course, "student-01", h.answered(course, **RIGHT))
    h.graphgrade(course, "grade", "ps1")
    nb = h.tiny_notebook()
    nb.cells.append(h.graded_cell("extra", 1, "assert add(0, 0) == 0", "assert add(1, 1) == 2"))
    h.write(course.source("ps1") / "hw1.ipynb", nb)
    assert formgrader(course).generate_assignment("ps1")["success"]
    released = course.release("ps1") / "hw1.ipynb"
    assert released.read_bytes() == generate(course, "ps1").release_files()["hw1.ipynb"]

    before = released.read_bytes()
    h.write(course.source("ps1") / "hw1.ipynb", damage.edit(nb, "extra", "# BEGIN HIDDEN TEST"))
    refused = formgrader(course).generate_assignment("ps1")
    assert not refused["success"] and "cell 10 (extra), line 1" in refused["log"]
    assert released.read_bytes() == before


def test_validate_still_tells_right_from_blank(course):
    h.write(course.root / "right.ipynb", h.answered(course, **RIGHT))
    output = h.run(course.root, "nbgrader", "validate", "right.ipynb", "release/ps1/hw1.ipynb")
    assert "Success!" in output and "VALIDATION FAILED ON 3 CELL(S)" in output
