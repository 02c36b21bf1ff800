"""One upload marks every member of a team."""

import shutil
from datetime import datetime

import pytest

from tests.graphgrade import helpers as h
from tests.graphgrade.downloads import csv_rows
from tests.graphgrade.week import (
    HELD,
    ZERO_IF_LATE,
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
# Participant 11 is not in the group whose number is 11.
TEAMS = [
    (21, "Student One", SUBMITTED, "Monday", "Team_A"),
    (22, "Student Two", SUBMITTED, "Monday", "Team_A"),
    (11, "Student Three", f"{SUBMITTED} - 1 hour late", "Monday", "Team B"),
    (12, "Student Four", f"{SUBMITTED} - Extension granted", "Monday", "Team B"),
    (13, "Student Five", "No submission", "-", "Team C"),
    (14, "Student Six", SUBMITTED, "Monday", "Default group"),
]
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Group\n" + "".join(
    f"Student {n},10{n},,s{n},A,{group}\n" for n, group in enumerate(["A", "a", "B", "", ""], 1)
)


@pytest.fixture
def course(tmp_path):
    return h.released_course(tmp_path, config=ZERO_IF_LATE)


def lms_marks(course, lms, *options, status=0):
    h.graphgrade(course, "export", "ps1", "--format", lms, *options, status=status)
    rows = csv_rows(course.root / f"reports/ps1-{lms}.csv")
    who, mark = ("ID", "ps1") if lms == "canvas" else ("Identifier", "Grade")
    return {row[who].split()[-1]: float(row[mark]) for row in rows if row[who]}


@pytest.mark.parametrize("worksheet_comes", ["with the download", "at export"])
def test_moodle_teams(course, worksheet_comes):
    folders = {"Team A_11": 5, "Team B_12": 3, "Default group": 2}
    files = {f"{f}_assignsubmission_file/hw1.ipynb": worth(course, n) for f, n in folders.items()}
    sheet = worksheet(course, *TEAMS, groups=True)
    early = worksheet_comes == "with the download"
    collect(course, lms_download(course, files), *["--roster", sheet] * early, status=0)
    assert "3 graded" in h.graphgrade(course, "grade", "ps1")
    h.mark_by_hand(course, "Team_A-11", "why", 1)
    set_due_date(course, datetime(2026, 3, 1))
    if not early:
        assert "--worksheet" in h.graphgrade(course, "export", "ps1", "--format=moodle", status=1)
    marks = lms_marks(course, "moodle", *["--worksheet", sheet] * (not early))
    assert marks == {"21": 6, "22": 6, "11": 0, "12": 3, "14": 2}

    assert "5 of 5 students" in h.graphgrade(course, "feedback", "ps1")
    page = (course.feedback("ps1", "Student_Two-22") / "ps1.html").read_text()
    assert "Student Two" in page and "<strong>6</strong>" in page


def test_older_moodle_gives_each_member_a_copy(course):
    names = ["Team A-Student One_21", "Team A-Student Two_22"]
    files = {f"{name}_assignsubmission_file_/hw1.ipynb": worth(course, 5) for name in names}
    collect(course, lms_download(course, files), "--roster", worksheet(course, *TEAMS, groups=True))
    graded(course)
    assert lms_marks(course, "moodle") == {"21": 5, "22": 5}


def test_a_moodle_team_that_the_worksheet_lacks_gives_nobody_its_mark(course):
    files = {"Team Z_11_assignsubmission_file/hw1.ipynb": worth(course, 5)}
    collect(course, lms_download(course, files), "--roster", worksheet(course, *TEAMS, groups=True))
    assert graded(course) == {"Team_Z-11": HELD}


def test_a_worksheet_in_another_language_gives_no_participant_a_teams_mark(course):
    files = {"Team A_11_assignsubmission_file/hw1.ipynb": worth(course, 5)}
    collect(course, lms_download(course, files))
    graded(course)
    (course.root / "de.csv").write_text("ID,Name,Gruppe,Bewertung\nTeilnehmer/in11,X,Team B,\n")
    options = ["--format", "moodle", "--worksheet", "de.csv", "--column", "Bewertung"]
    assert "lists none" in h.graphgrade(course, "export", "ps1", *options, status=1)


def test_canvas_teams(course):
    (course.root / "roster.csv").write_text(CANVAS)
    files = {"a_102_1_hw1.ipynb": worth(course, 5), "student4_104_2_hw1.ipynb": worth(course, 2)}
    said = collect(course, lms_download(course, files), "--roster", "roster.csv", status=0)
    assert "A: s1, s2" in said and "Not handed in (2)" in said
    h.graphgrade(course, "grade", "ps1", "--student", "s1")
    assert h.scores(course) == {"s2": 5}
    assert graded(course) == {"s1": 5, "s2": 5, "s4": 2}
    assert lms_marks(course, "canvas") == {"101": 5, "102": 5, "104": 2}

    collect(course, lms_download(course, {"a_101_3_hw1.ipynb": worth(course, 3)}, day=1))
    assert graded(course) == {"s1": HELD, "s2": HELD, "s4": 2}
    shutil.rmtree(course.submitted("ps1", "s2"))
    assert exported(course) == {"s1": 3, "s2": 3, "s4": 2}


def test_a_deleted_upload_stays_deleted_and_a_teammates_doubt_holds_the_team(course):
    (course.root / "roster.csv").write_text("id,group\ns1,A\ns2,A\ns3,N/A\ns4,N/A\n")
    folder = mail(course, {f"s{n}.ipynb": worth(course, p) for n, p in [(1, 2), (2, 5), (3, 3)]})
    collect(course, folder, "--roster", "roster.csv")
    shutil.rmtree(course.submitted("ps1", "s1"))
    collect(course, folder)
    assert graded(course) == {"s1": 5, "s2": 5, "s3": 3}

    collect(course, mail(course, {"s1_latest.ipynb": worth(course, 0)}, day=1))
    assert graded(course) == {"s1": HELD, "s2": HELD, "s3": 3}
    h.graphgrade(course, "accept", "ps1", "s1")
    assert exported(course) == {"s1": 5, "s2": 5, "s3": 3}

    collect(course, folder / "s1_latest.ipynb", "--student", "s1")
    assert graded(course) == {"s1": 0, "s2": 0, "s3": 3}


def test_the_same_work_from_two_members_is_marked_once(course):
    (course.root / "roster.csv").write_text("id,group\ns1,A\ns2,A\ns3,A\n")
    work = h.answered(course, **h.RIGHT)
    collect(course, mail(course, {"s1.ipynb": work, "s2.ipynb": work}), "--roster", "roster.csv")
    graded(course)
    h.mark_by_hand(course, "s2", "why", 4)
    assert exported(course) == {"s1": 9, "s2": 9, "s3": 9}
    h.mark_by_hand(course, "s1", "why", 1)
    assert set(exported(course).values()) == {HELD}


def test_a_worksheet_at_export_keeps_the_teams(course):
    files = {"One_1_assignsubmission_file/hw1.ipynb": worth(course, 5)}
    rows = [(2, "Two", "No submission", "-"), (1, "One", SUBMITTED, "Monday")]
    by_hand = worksheet(course, *((*row, "A") for row in rows), groups=True)
    collect(course, lms_download(course, files), "--roster", by_hand)
    graded(course)
    other_week = worksheet(course, (7, "One", SUBMITTED, "Friday", "A"), groups=True)
    h.graphgrade(course, "export", "ps1", "--format=moodle", "--worksheet", other_week, status=1)
    assert exported(course) == {"One-1": 5, "Two-2": 5}
    assert lms_marks(course, "moodle", "--worksheet", worksheet(course, *rows)) == {"1": 5, "2": 5}
