"""A gradebook that is lost, busy or damaged, and one that format version 1 stored."""

import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook import database
from graphgrade.gradebook.database import open_gradebook
from graphgrade.records import load_records
from tests.graphgrade import helpers as h
from tests.graphgrade.downloads import csv_rows
from tests.graphgrade.week import HELD, HOOKS, collect, exported, graded, worth


@pytest.fixture
def course(tmp_path):
    course = h.released_course(tmp_path)
    h.submit(course, "s01", worth(course, 5))
    h.graphgrade(course, "grade", "ps1")
    return course


@pytest.fixture
def old_course(tmp_path):
    """Made by the commands of release 0.1.0: ps1 came from Canvas, and ps2 from Moodle."""
    with zipfile.ZipFile(Path(__file__).with_name("course_from_0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    return Course.open(tmp_path)


OLD_MARKS = {"right": 8.5, "late": 0, "refused": HELD, "fixed": 2, "accepted": 0}


def test_a_course_from_the_first_release_opens_whole(old_course):
    before = {a: csv_rows(old_course.root / f"reports/{a}-csv.csv") for a in ("ps1", "ps2")}
    # That release passed over one student's second copy, and another's written answer.
    assert exported(old_course) == OLD_MARKS | {"copies": HELD, "above": HELD}
    assert exported(old_course, "ps2") == {"On_Time-31": 2, "Two_Hours-32": 0}
    for assignment, rows in before.items():
        now = csv_rows(old_course.root / f"reports/{assignment}-csv.csv")
        for old, new in zip(rows, now, strict=True):
            assert old.items() <= new.items() or old["student"] in ("copies", "above")
    with open_gradebook(old_course) as gradebook:
        assert load_records(gradebook, "ps1")["right"].tests["hw1"]["mean-test"].score == 3

    shutil.rmtree(old_course.root / "submitted/.collect")
    assert "6 unchanged" in collect(old_course, "canvas.zip").replace("0 new, 0 replaced, ", "")
    assert "1 graded (0 repaired or noted), 4 unchanged" in h.graphgrade(
        old_course, "grade", "ps1", status=3
    )
    assert exported(old_course) == OLD_MARKS | {"copies": HELD, "above": HELD}
    for command, status in [("report", 0), ("feedback", 3), ("release", 0)]:
        h.graphgrade(old_course, command, "ps1", status=status)
    assert "Give an example." in (old_course.feedback("ps1", "right") / "ps1.html").read_text()
    h.graphgrade(old_course, "export", "ps2", "--format", "moodle")


def test_a_damaged_ledger_from_the_first_release_is_named(old_course):
    ledger = old_course.root / "submitted/.collect/ps1/ledger.json"
    ledger.write_bytes(ledger.read_bytes()[:200])
    assert "ledger.json is damaged" in h.graphgrade(old_course, "export", "ps1", status=1)


def test_an_emptied_gradebook_is_refused_in_a_course_from_the_first_release(old_course):
    (old_course.root / "gradebook.db").write_bytes(b"")
    assert "is empty (0 bytes)" in h.graphgrade(old_course, "grade", "ps1", status=1)


@pytest.mark.parametrize("loss", ["emptied", "deleted", "made afresh by nbgrader"])
def test_a_lost_gradebook_is_refused_until_the_instructor_starts_again(course, loss):
    file = course.root / "gradebook.db"
    file.write_bytes(b"") if loss == "emptied" else file.unlink()
    if loss == "made afresh by nbgrader":
        h.run(course.root, "nbgrader", "db", "student", "list")
    for command in ("grade", "export", "release"):
        assert "from a backup" in h.graphgrade(course, command, "ps1", status=1)
    file.unlink(missing_ok=True)
    (course.root / ".graphgrade/gradebook-in-use").unlink()
    assert graded(course) == {"s01": 5}


@pytest.mark.parametrize("name", ["a?b", "Graph%20ML"])
def test_the_gradebook_is_in_the_course_whatever_its_folder_is_called(tmp_path, name):
    course = h.released_course(tmp_path / name, config=HOOKS)
    h.submit(course, "s01", worth(course, 5))
    assert graded(course) == {"s01": 5}
    h.run(course.root, "nbgrader", "export")
    assert csv_rows(course.root / "grades.csv")[0]["score"] == "5"
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_locked_gradebook_is_waited_for(course, monkeypatch):
    with closing(sqlite3.connect(course.root / "gradebook.db", check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with monkeypatch.context() as patch:
            patch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
            assert "kept it locked" in h.graphgrade(course, "grade", "ps1", status=1)
        threading.Timer(6, other.rollback).start()  # Longer than SQLite waits by itself.
        h.graphgrade(course, "grade", "ps1", "--force")


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [("query_only = ON", "right to write"), ("max_page_count = 1", "Free some space")],
)
def test_a_gradebook_that_cannot_be_written_names_the_cause(course, setting, remedy):
    with pytest.raises(GraphgradeError, match=remedy), open_gradebook(course) as gradebook:
        gradebook.db.execute(text(f"PRAGMA {setting}"))
        database.put(gradebook, database.COLLECTIONS, "ps1", "x" * 100_000)


def test_a_malformed_gradebook_names_the_cause(course):
    file = course.root / "gradebook.db"
    file.write_bytes(file.read_bytes()[:9_000])
    said = h.graphgrade(course, "grade", "ps1", status=1)
    assert "It is damaged" in said and "db upgrade" not in said
