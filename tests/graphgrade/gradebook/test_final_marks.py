"""A mark is final only when nothing that the student handed in was left unread."""

import shutil
from datetime import datetime, timedelta

import pytest
from nbformat import v4

from graphgrade.collect import _attempts
from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.downloads import csv_rows, packed
from tests.graphgrade.week import (
    HELD,
    ZERO_IF_LATE,
    as_bytes,
    collect,
    exported,
    graded,
    lms_download,
    mail,
    set_due_date,
    worksheet,
    worth,
)

SUBMITTED = "Submitted for grading"


@pytest.fixture
def course(tmp_path):
    return h.released_course(tmp_path, config=ZERO_IF_LATE)


def test_files_in_one_submission(course):
    blank, old, new = h.answered(course), worth(course, 3), worth(course, 5)
    script = f"import math\n{h.RIGHT['add']}\n# In[2]:\n{h.RIGHT['mean']}\nget_ipython().magic()"
    importing = h.answered(course, add="from mine import add")
    cases = {
        "copies": ({"hw1.ipynb": old, "hw1 (1).ipynb": new}, "holds other work than"),
        "same-twice": ({"hw1.ipynb": new, "hw1 (1).ipynb": new}, 5),
        "handout-too": ({"hw1.ipynb": blank, "mine.ipynb": new}, 5),
        "json": ({"hw1.ipynb": blank, "ps1.json": new}, 5),
        "script": ({"hw1.ipynb": blank, "ps1.py": script}, "another answer for add"),
        "newer-script": ({"hw1.ipynb": old, "ps1.py": script}, "another answer for add"),
        "exported-too": ({"hw1.ipynb": new, "hw1.py": script, "hw1.pdf": "%PDF"}, 5),
        "imported": ({"hw1.ipynb": importing, "mine.py": h.RIGHT["add"]}, 2),
        "pdf": ({"hw1.ipynb": blank, "scan.pdf": "%PDF"}, "scan.pdf may hold the work"),
        "cut": ({"hw1.ipynb": blank, "x.ipynb": v4.writes(new)[:900]}, "x.ipynb cannot be read"),
        "cut-json": ({"hw1.ipynb": old, "x.json": v4.writes(new)[:900]}, "x.json cannot be read"),
        "zip": ({"hw1.ipynb": old, "new.zip": packed({"a.ipynb": new})}, "new.zip was not opened"),
        "rar": ({"hw1.ipynb": old, "new.rar": "Rar!"}, "new.rar was not opened"),
        "data-zip": ({"hw1.ipynb": new, "data.zip": packed({"a.csv": "1"})}, 5),
        "clutter": (
            {"hw1.ipynb": new, ".virtual_documents/hw1.ipynb": script, "hw1.ipynb~": old},
            5,
        ),
        "only-blank": ({"hw1.ipynb": blank, ".DS_Store": "x", "timestamp.txt": "2026-01-01"}, 0),
    }
    for student, (files, _) in cases.items():
        for name, content in files.items():
            (course.submitted("ps1", student) / name).parent.mkdir(parents=True, exist_ok=True)
            (course.submitted("ps1", student) / name).write_bytes(as_bytes(content))
    assert graded(course) == {
        student: HELD if isinstance(result, str) else result
        for student, (_, result) in cases.items()
    }
    details = {r["student"]: r["details"] for r in csv_rows(course.root / "reports/ps1-csv.csv")}
    for student, (_, cause) in cases.items():
        assert not isinstance(cause, str) or cause in details[student]

    (course.submitted("ps1", "copies") / "hw1.ipynb").unlink()
    assert graded(course)["copies"] == 5


def test_later_uploads_in_a_folder(course):
    old, new = worth(course, 3), worth(course, 5)
    first = {f"s0{n}.zip": packed({"ps1/hw1.ipynb": old}) for n in range(1, 7)}
    mail(course, first | {"s07_hw1.ipynb": old, "s08_hw1.ipynb": old})
    later = {
        "s01 (1).zip": packed({"ps1/renamed.ipynb": new}),
        "s02 (1).zip": packed({"README": "", "inner.zip": packed({"ps1/hw1.ipynb": new})}),
        "s03_ps1_v2.ipynb": new,
        "s04_second_try.zip": packed({"hw1.ipynb": new}),
        "s05 (1).zip": packed({"hw1.ipynb": h.answered(course)}),
        "s06.tar.gz": b"\x1f\x8b",
        "s07_hw1_v2.ipynb": new,
        "hw1.ipynb": h.answered(course),
    }
    mail(course, {"s08_hw1 (1).ipynb": new}, day=-1)
    said = collect(course, mail(course, later, day=1), status=3)
    assert "(use --student) (2):\n  hw1.ipynb\n  s04_second_try.zip" in said
    assert "not clear which is later" in said
    held = dict.fromkeys(["s03", "s04", "s05", "s06", "s08"], HELD)
    assert graded(course) == {"s01": 5, "s02": 5, "s07": 5, **held}

    collect(course, course.root / "mail/s04_second_try.zip", "--student", "s04")
    h.graphgrade(course, "accept", "ps1", "s05")
    collect(course, course.root / "mail")
    marks = graded(course)
    assert (marks["s04"], marks["s05"]) == (5, 0)


def test_an_attempt_with_an_earlier_date_is_not_dropped_in_silence(course):
    collect(course, mail(course, {"s01/hw1.ipynb": worth(course, 3)}, day=2))
    said = collect(course, mail(course, {"s01/hw1.ipynb": worth(course, 5)}, day=1), status=3)
    assert "not clear whether it is later" in said and graded(course) == {"s01": HELD}
    h.graphgrade(course, "accept", "ps1", "s01")
    collect(course, course.root / "mail", status=0)
    assert exported(course) == {"s01": 3}


@pytest.mark.parametrize("together", [True, False])
def test_names_that_would_give_one_id_are_not_merged(course, together):
    collect(course, mail(course, {"A_B/hw1.ipynb": worth(course, 3), "c/hw1.ipynb": "{"}))
    if not together:
        shutil.rmtree(course.root / "mail")
    said = collect(course, mail(course, {"A B/hw1.ipynb": worth(course, 5)}, day=1), status=3)
    assert "A B/hw1.ipynb" in said
    assert graded(course)["A_B"] == HELD and h.scores(course)["A_B"] == 3


def test_zips_inside_zips_share_one_limit(course):
    inner = packed({"hw1.ipynb": "x"} | {f"{n}.txt": "" for n in range(3_000)})
    files = {"one_101_1_ps1.zip": packed({"a.zip": inner, "b.zip": inner})}
    assert "over the limit of 5,000" in collect(course, lms_download(course, files), status=3)


@pytest.mark.parametrize(
    "write",
    [
        lambda nb: damage.insert(damage.insert(nb, "why", "", "code"), "own-9", "So.", "markdown"),
        lambda nb: damage.insert(nb, "mean-test", "It commutes.", "markdown"),
        lambda nb: damage.insert(nb, "title", "Question 3: it commutes.", "raw"),
        lambda nb: damage.insert(nb, "mean-test", "# It commutes."),
    ],
)
def test_a_written_answer_in_another_cell_reaches_a_marker(course, write):
    h.submit(course, "s01", write(worth(course, 5)))
    assert "5/9  to be marked" in " ".join(h.graphgrade(course, "grade", "ps1").split("   "))
    assert h.marks(course)["s01", "hw1", "why"] is None


def test_an_answer_typed_into_a_read_only_question_is_kept_for_the_marker(tmp_path):
    source = h.notebook(h.task_cell("ask", 0, "Why?"), h.written_cell("why", 4, "Because."))
    course = h.released_course(tmp_path, hw1=source)
    h.submit(course, "s01", h.answered(course, ask="Why?\nIt commutes."))
    h.graphgrade(course, "grade", "ps1")
    assert h.marks(course)["s01", "hw1", "why"] is None
    assert "It commutes." in (course.autograded("ps1", "s01") / "hw1.ipynb").read_text()


def test_a_refused_upload_is_listed_by_every_command_and_outlives_the_side_folder(course):
    collect(course, lms_download(course, {"one_101_1_hw1.ipynb": worth(course, 3)}))
    assert graded(course) == {"one-101": 3}
    broken = {"one_101_2_ps1.zip": "half", "two_102_3_ps1.zip": "half"}
    collect(course, lms_download(course, broken, day=1), status=3)
    shutil.rmtree(course.root / "submitted/.collect")
    for command, status in [("grade", 3), ("feedback", 3), ("report", 0), ("export", 3)]:
        said = h.graphgrade(course, command, "ps1", status=status)
        assert "one_101_2_ps1.zip is not" in said and "two_102_3_ps1.zip is not" in said
    assert "no mark that could stand" in h.graphgrade(course, "accept", "ps1", "one-101", status=1)


def test_a_collect_that_stops_half_way_holds_those_it_did_not_finish(course, monkeypatch):
    files = lms_download(course, {"one_LATE_101_1_hw1.ipynb": worth(course, 5)})
    place = _attempts.place

    def place_and_stop(*arguments):
        place(*arguments)
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(_attempts, "place", place_and_stop)
        collect(course, files, status=1)
    set_due_date(course, datetime(2026, 3, 1))
    assert graded(course) == {"one-101": HELD}
    collect(course, files)
    assert graded(course) == {"one-101": 0}


def test_a_manual_mark_over_a_test_is_named_when_the_fixed_test_gives_another(course):
    source = course.source("ps1") / "hw1.ipynb"
    h.write(source, damage.edit(h.tiny_notebook(), "mean-test", "assert False"))
    for student in ("partly", "fully"):
        h.submit(course, student, worth(course, 5))
    h.graphgrade(course, "grade", "ps1", "--no-verify")
    h.mark_by_hand(course, "partly", "mean-test", 1)
    h.mark_by_hand(course, "fully", "mean-test", 3)
    h.write(source, h.tiny_notebook())
    assert "the test now gives another score" in h.graphgrade(course, "grade", "ps1", status=3)
    assert exported(course) == {"partly": HELD, "fully": 5}


def test_canvass_lateness_follows_the_due_date_and_extensions_with_no_regrading(course):
    files = {"one_LATE_101_1_hw1.ipynb": worth(course, 5), "two_102_2_hw1.ipynb": worth(course, 5)}
    collect(course, lms_download(course, files))
    assert graded(course) == {"one-101": 5, "two-102": 5}
    for minute in (0, 1):
        set_due_date(course, datetime(2026, 3, 1, 12, minute))
        assert exported(course) == {"one-101": 0, "two-102": 5}
    with open_gradebook(course) as gradebook:
        gradebook.find_submission("ps1", "one-101").extension = timedelta(days=1)
        gradebook.db.commit()
    assert exported(course) == {"one-101": 5, "two-102": 5}


def test_a_canvas_attempt_that_reuses_an_earlier_file_is_held(course):
    for day, number, points in [(0, 1, 3), (1, 2, 5), (2, 1, 3)]:
        files = {f"one_101_{number}_hw1.ipynb": worth(course, points)}
        collect(course, lms_download(course, files, day))
    assert graded(course) == {"one-101": HELD}


@pytest.mark.parametrize("given_again", [False, True])
def test_a_stale_moodle_worksheet_is_noticed(course, given_again):
    def upload(points, day):
        files = {"A B_31_assignsubmission_file/hw1.ipynb": worth(course, points)}
        return lms_download(course, files, day)

    set_due_date(course, datetime(2026, 3, 3))
    sheet = worksheet(course, (31, "A B", SUBMITTED, "Monday"))
    collect(course, upload(3, day=0), "--roster", sheet, status=0)
    assert graded(course) == {"A_B-31": 3}
    options = ["--roster", sheet] * given_again
    assert "worksheet is older" in collect(course, upload(5, day=2), *options, status=3)
    assert graded(course) == {"A_B-31": HELD}

    worksheet(course, (31, "A B", f"{SUBMITTED} - 1 day late", "Wednesday"))
    collect(course, upload(5, day=3), "--roster", sheet, status=0)
    assert exported(course) == {"A_B-31": 0}

    worksheet(course, (31, "A B", SUBMITTED, "Friday"))
    export = ["export", "ps1", "--format", "moodle", "--worksheet", sheet]
    assert "another attempt (Friday)" in h.graphgrade(course, *export, status=3)


def test_moodle_drafts_and_unknown_lateness_are_held(course):
    files = {f"{n}_{n}_assignsubmission_file/hw1.ipynb": worth(course, 5) for n in (1, 2)}
    collect(course, lms_download(course, files))
    assert graded(course) == {"1-1": 5, "2-2": 5}
    set_due_date(course, datetime(2026, 3, 3))
    assert exported(course) == {"1-1": HELD, "2-2": HELD}

    sheet = worksheet(course, (1, "1", SUBMITTED, "-"), (2, "2", "Draft (not submitted)", "-"))
    assert "Draft" in collect(course, course.root / "download.zip", "--roster", sheet, status=3)
    assert exported(course) == {"1-1": 5, "2-2": HELD}
    h.graphgrade(course, "accept", "ps1", "2-2")
    assert exported(course) == {"1-1": 5, "2-2": 5}


def test_a_removed_submission_is_held_until_that_is_accepted(course):
    collect(course, mail(course, {f"s0{n}/hw1.ipynb": worth(course, 5) for n in (1, 2)}))
    graded(course)
    shutil.rmtree(course.submitted("ps1", "s02"))
    assert exported(course) == {"s01": 5, "s02": HELD}
    h.graphgrade(course, "accept", "ps1", "s02")
    assert exported(course) == {"s01": 5}


def test_six_students_who_call_input_get_one_line_each(course):
    asking = "def add(a, b):\n    return input()\nmean = input\ninput()"
    for number in range(6):
        h.submit(course, f"s0{number}", h.answered(course, add=asking))
    header, *lines, closing = h.graphgrade(course, "grade", "ps1").splitlines()
    assert len(lines) == 6 and all("keyboard input" in line for line in lines)
