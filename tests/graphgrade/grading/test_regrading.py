"""The instructor's side: running again, after a change or a crash."""

import signal
import subprocess
import time
from datetime import datetime, timedelta

import psutil
import pytest

from graphgrade.execution import configuration
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.reading import load_results
from graphgrade.gradebook.results import Status
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.helpers import RIGHT, WRONG


@pytest.fixture
def course(tmp_path):
    course = h.released_course(tmp_path)
    h.submit(course, "student-01", h.answered(course, **RIGHT))
    h.submit(course, "student-02", h.answered(course, **WRONG))
    h.graphgrade(course, "grade", "ps1")
    return course


def pending(course, assignment):
    return [s.name for s in load_results(course, assignment).having(Status.NOT_GRADED)]


def change_source(course, change):
    path = course.source("ps1") / "hw1.ipynb"
    h.write(path, change(h.read(path)))


def test_only_what_has_changed_is_graded_again(course, monkeypatch):
    change_source(course, lambda nb: damage.edit(nb, "title", "# A better title"))
    with monkeypatch.context() as patch:
        patch.delattr(configuration, "Runner")
        assert "0 graded (0 repaired or noted), 2 unchanged" in h.graphgrade(course, "grade", "ps1")

    h.submit(course, "student-02", h.answered(course, add=RIGHT["add"]))
    assert pending(course, "ps1") == ["student-02"]
    assert "1 graded" in h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == {"student-01": 5, "student-02": 2}
    assert pending(course, "ps1") == []

    (course.source("ps1") / "data.csv").write_text("1")
    assert "2 graded" in h.graphgrade(course, "grade", "ps1")


def test_a_resubmission_replaces_the_old_scores(course):
    blank = damage.delete(h.answered(course), "add", "add-test", "mean", "mean-test", "why")
    path = h.submit(course, "student-01", blank)
    h.submit(course, "student-02", h.answered(course, **RIGHT))
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == {"student-01": 0, "student-02": 5}

    path = course.submitted("ps1", "student-02") / path.name
    path.write_text("{")
    h.graphgrade(course, "grade", "ps1", status=3)
    assert h.marks(course)["student-02", "hw1", "add-test"] is None


def test_tests_fixed_and_added_regrade_and_keep_manual_marks(course):
    h.mark_by_hand(course, "student-01", "why", 3, "Give an example.")

    def revise(nb):
        nb.cells.insert(4, h.graded_cell("add-test-2", 10, "assert add(0, 3) == 3"))
        return damage.delete(damage.edit(nb, "add-test", "assert add(2, 1) == 3"), "mean-test")

    change_source(course, revise)
    h.graphgrade(course, "release", "ps1")
    assert pending(course, "ps1") == ["student-01", "student-02"]
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == {"student-01": 15, "student-02": 12}
    with open_gradebook(course) as gradebook:
        assert gradebook.find_assignment("ps1").max_score == 16
        assert (
            gradebook.find_comment("why", "hw1", "ps1", "student-01").comment == "Give an example."
        )
        assert not gradebook.find_submission("ps1", "student-01").needs_manual_grade

    change_source(course, lambda nb: damage.delete(nb, "why"))
    before = h.snapshot(course.root)
    assert "hw1/why is no longer in the source" in h.graphgrade(course, "release", status=1)
    assert h.snapshot(course.root) == before


def test_an_answer_changed_under_a_manual_mark_is_flagged_until_cleared(course):
    h.mark_by_hand(course, "student-01", "why", 4)
    h.mark_by_hand(course, "student-01", "add-test", 1)
    h.submit(course, "student-01", h.answered(course, **RIGHT | {"mean": WRONG["mean"]}))
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course)["student-01"] == 5

    h.submit(course, "student-01", h.answered(course, add=WRONG["add"], why="No idea."))
    assert "hw1/why: the answer changed" in h.graphgrade(course, "grade", "ps1", status=3)
    h.graphgrade(course, "grade", "ps1", "--force", status=3)
    assert h.records(course)["student-01"].recheck == ["hw1/add-test", "hw1/why"]

    h.mark_by_hand(course, "student-01", "why", 0)
    assert h.records(course)["student-01"].recheck == ["hw1/add-test"]
    h.graphgrade(course, "accept", "ps1", "student-01")
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course)["student-01"] == 1


def test_an_edit_to_the_source_is_not_a_changed_answer(course):
    h.mark_by_hand(course, "student-02", "why", 1)
    change_source(course, lambda nb: damage.edit(nb, "title", "# A better title"))
    h.graphgrade(course, "grade", "ps1", "--force")
    assert h.records(course)["student-02"].recheck == []


def test_a_broken_test_stops_the_run_before_any_mark_changes(course):
    change_source(course, lambda nb: damage.edit(nb, "add-test", "import not_installed"))
    output = h.graphgrade(course, "grade", "ps1", status=1)
    assert "cell add-test, line 1" in output and "not_installed" in output
    assert h.scores(course)["student-01"] == 5
    h.graphgrade(course, "grade", "ps1", "--no-verify", "--no-isolation", "--jobs", 1)
    assert h.scores(course)["student-01"] == 3


def test_late_penalties_follow_due_dates_and_extensions(tmp_path):
    (tmp_path / "hourly_penalty.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Hourly(BasePlugin):\n"
        "    def late_submission_penalty(self, student_id, score, total_seconds_late):\n"
        "        return total_seconds_late / 3600\n"
    )
    config = "c.AssignLatePenalties.plugin_class = 'hourly_penalty.Hourly'"
    course = h.released_course(tmp_path, config=config)
    with open_gradebook(course) as gradebook:
        gradebook.add_assignment("ps1", duedate=datetime(2027, 3, 1, 12))
    times = {"early": "11:00:00 UTC", "late": "15:00:00 +0100", "very-late": "23:00:00 UTC"}
    for student, when in times.items():
        h.submit(course, student, h.answered(course, **RIGHT), timestamp=f"2027-03-01 {when}")

    def penalties():
        h.graphgrade(course, "grade", "ps1")
        with open_gradebook(course) as gradebook:
            return [gradebook.find_submission("ps1", s).late_submission_penalty for s in times]

    assert penalties() == [0, 2, 5]
    with open_gradebook(course) as gradebook:
        gradebook.find_submission("ps1", "very-late").extension = timedelta(hours=10)
        gradebook.db.commit()
    assert penalties() == [0, 2, 1]


def test_a_second_run_stops_and_a_killed_run_resumes(tmp_path):
    course = h.released_course(tmp_path)
    students = [f"student-{number:02}" for number in range(6)]
    for student in students:
        slow = "import time; time.sleep(0.4)\n" + RIGHT["add"]
        h.submit(course, student, h.answered(course, add=slow, mean=RIGHT["mean"]))
    command = ["graphgrade", "grade", "ps1", "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, env=h.activated()) as first:
        while not course.autograded("ps1", students[1]).exists():
            assert first.poll() is None
            time.sleep(0.02)
        first.send_signal(signal.SIGSTOP)
        children = psutil.Process(first.pid).children(recursive=True)
        try:
            assert "already running" in h.graphgrade(course, "grade", "ps1", status=1)
        finally:
            first.kill()
    stored = h.scores(course)
    assert set(stored.values()) == {5} and len(stored) < len(students)
    assert set(h.records(course)) == set(stored)

    assert f"{len(stored)} unchanged" in h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == dict.fromkeys(students, 5)
    _, alive = psutil.wait_procs(children, timeout=1)
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
