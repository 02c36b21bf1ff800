"""nbgrader's own commands, in a course with this repository's nbgrader_config.py."""

import asyncio
import csv
import shutil
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.utils import temp_attrs
from traitlets.config import Config

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.helpers import RIGHT
from tests.graphgrade.week import collect, lms_download, mail, worth


@pytest.fixture
def course(tmp_path):
    h.released_course(tmp_path)
    shutil.copy(Path(__file__).parents[3] / "nbgrader_config.py", tmp_path)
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


def test_formgrader_lists_what_export_would(course):
    files = {f"x_{n}_{n}_hw1.ipynb": worth(course, 5) for n in (1, 2, 3, 4)}
    collect(course, lms_download(course, files))
    h.graphgrade(course, "grade", "ps1")
    h.submit(course, "x-2", worth(course, 3))
    h.submit(course, "x-3", worth(course, 3), name="copy.ipynb")
    h.graphgrade(course, "grade", "ps1", "--student", "x-3", status=3)
    collect(course, lms_download(course, {"x_4_8_ps1.zip": "half", "x_5_9_ps1.zip": "half"}, 1))

    api = formgrader(course)
    rows = {row["student"]: row for row in api.get_submissions("ps1")}
    final = {s: r["score"] for s, r in rows.items() if r["autograded"] > r["needs_manual_grade"]}
    assert final == {"x-1": 5} and len(rows) == 5
    assert "copy.ipynb is not graded" in rows["x-3"]["display_timestamp"]
    assert "not a whole zip" in rows["x-5"]["display_timestamp"]
    assert api.get_submission("ps1", "x-2") == rows["x-2"]


def test_generate_feedback_keeps_its_pages_when_a_test_has_changed(course):
    h.submit(course, "s01", worth(course, 5))
    h.graphgrade(course, "grade", "ps1")
    assert formgrader(course).generate_feedback("ps1")["success"]
    pages = h.snapshot(course.root / "feedback")
    h.write(course.source("ps1") / "hw1.ipynb", damage.edit(h.tiny_notebook(), "add-test", "add"))
    for button in (formgrader(course).generate_feedback, formgrader(course).release_feedback):
        result = button("ps1")
        assert not result["success"] and "grade again" in result["log"].splitlines()[0]
    assert pages and h.snapshot(course.root / "feedback") == pages


def test_feedback_reaches_everyone_in_the_exchange_whatever_their_notebook_is_called(course):
    exchange, home = course.root / "exchange", course.root / "home"
    h.graphgrade(course, "release")
    exchange.mkdir()
    home.mkdir()
    course.config.merge(
        Config(Exchange={"root": str(exchange), "assignment_dir": str(home), "cache": str(home)})
    )
    api = formgrader(course)
    assert api.release_assignment("ps1")["success"]

    def as_student(step, student):
        with temp_attrs(api.coursedir, assignment_id="ps1", student_id=student):
            step(coursedir=api.coursedir, authenticator=api.authenticator, parent=api).start()

    for student, name in [("s01", "hw1.ipynb"), ("s02", "mine.ipynb")]:
        path = h.write(home / "ps1" / name, worth(course, 5))
        as_student(api.exchange.Submit, student)
        path.unlink()
    assert api.collect("ps1")["success"]
    collect(course, mail(course, {"emailed/hw1.ipynb": worth(course, 3)}))
    h.graphgrade(course, "grade", "ps1")
    assert not api.release_feedback("ps1")["success"]

    assert api.generate_feedback("ps1")["success"]
    released = api.release_feedback("ps1")
    assert released["success"] and "emailed did not hand in a notebook through" in released["log"]
    as_student(api.exchange.FetchFeedback, "s02")
    assert sorted(page.name for page in home.glob("ps1/feedback/*/*")) == ["hw1.html", "mine.html"]


def test_the_hooks_install_over_a_start_that_is_already_decorated(course):
    config = course.root / "nbgrader_config.py"
    config.write_text(
        "import functools\nfrom nbgrader.converters import BaseConverter as B\n"
        "B.start = functools.wraps(B.start)(lambda self, start=B.start: start(self))\n"
        + config.read_text()
    )
    hand_in(course)
    h.run(course.root, "nbgrader", "autograde", "ps1", "--student", "student-01")
    assert h.scores(course) == {"student-01": 3}
