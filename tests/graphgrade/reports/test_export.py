import shutil
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphgrade.course import Course
from graphgrade.files.spreadsheet import table_bytes
from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade.downloads import csv_rows, download
from tests.graphgrade.helpers import (
    RIGHT,
    answered,
    graphgrade,
    mark_by_hand,
    released_course,
    submit,
    tiny_course,
)

WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 31,"Smith, Jr.",s1@example.org,Submitted for grading,,9.00,"Monday, 9:00 AM"
Participant 32,=1+1,s2@example.org,Submitted for grading - 2 hours late,,9.00,-
Participant 33,Student Three,s3@example.org,Submitted for grading,,9.00,-
Participant 34,Student Four,s4@example.org,Submitted for grading,7.00,9.00,-
Participant 35,Student Five,s5@example.org,No submission,,9.00,-
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """From Moodle: s1 has 8.5, s2 is late, s3 waits for a marker, s4's file is broken."""
    root = tmp_path_factory.mktemp("export")
    course = tiny_course(root, config="c.LateSubmissionPlugin.penalty_method = 'zero'")
    graphgrade(course, "release")
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=datetime(2030, 1, 1))
    (root / "worksheet.csv").write_text(WORKSHEET)
    work = [answered(course, **RIGHT), answered(course, add=RIGHT["add"])]
    work += [answered(course, **RIGHT), "{"]
    files = {f"X_{n}_assignsubmission_file/hw1.ipynb": nb for n, nb in enumerate(work, 31)}
    graphgrade(course, "collect", "ps1", download(root, files), "--roster", "worksheet.csv")
    graphgrade(course, "grade", "ps1", status=3)
    mark_by_hand(course, "s1@example.org", "why", 3.5)
    return root


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded, tmp_path / "course"))


def export(course, *options, status=3):
    said = graphgrade(course, "export", "ps1", "--output", "out.csv", *options, status=status)
    return said, csv_rows(course.root / "out.csv") if status != 1 else None


def test_the_plain_file_lists_everyone_and_gives_a_number_only_for_a_final_mark(course):
    said, rows = export(course)
    assert [(r["name"], r["status"], r["score"], r["late"], r["why"]) for r in rows] == [
        ("Smith, Jr.", "graded", "8.5", "", "3.5"),
        ("'=1+1", "graded", "0", "yes", "0"),
        ("Student Three", "manual marking unfinished", "", "", ""),
        ("Student Four", "needs attention", "", "", ""),
        ("Student Five", "not handed in", "", "", ""),
    ]
    assert (rows[1]["add-test"], rows[1]["late_penalty"]) == ("2", "2")
    assert "s3@example.org: manual marking unfinished: why" in said
    assert "s4@example.org: needs attention" in said and "cut short" in said


def test_the_late_penalty_follows_marks_and_extensions_given_after_grading(course):
    mark_by_hand(course, "s2@example.org", "why", 4)
    late = export(course)[1][1]
    assert (late["score"], late["late_penalty"]) == ("0", "6")

    with open_gradebook(course) as gradebook:
        gradebook.find_submission("ps1", "s2@example.org").extension = timedelta(days=1)
        gradebook.db.commit()
    late = export(course)[1][1]
    assert (late["score"], late["late_penalty"]) == ("6", "")


def test_a_mistyped_late_policy_is_named(course):
    (course.root / "nbgrader_config.py").write_text("c.LateSubmissionPlugin.penalty_method = 'nil'")
    said, _ = export(course, status=1)
    assert "nbgrader_config.py" in said and "penalty_method" in said


def test_unfinished_marking_and_a_broken_file_count_only_when_the_instructor_says_so(course):
    graphgrade(course, "accept", "ps1", "s4@example.org")
    said, rows = export(course, "--unfinished", status=0)
    assert [row["score"] for row in rows] == ["8.5", "0", "5", "0", ""]
    assert "counted as 0" in said


def test_the_mark_of_a_replaced_attempt_or_a_changed_answer_is_held_back(course):
    submit(course, "s1@example.org", answered(course, **RIGHT | {"why": "Something else."}))
    said, rows = export(course, "--unfinished")
    assert (rows[0]["status"], rows[0]["score"]) == ("not graded", "")
    assert "changed after grading" in said

    graphgrade(course, "grade", "ps1", status=3)
    said, rows = export(course, "--unfinished")
    assert (rows[0]["status"], rows[0]["score"]) == ("needs attention", "")
    assert "hw1/why: the answer changed after it was marked" in said


def test_the_mark_of_an_attempt_before_a_refused_one_is_held_back(course):
    broken = download(course.root, {"X_31_assignsubmission_file/ps1.zip": "half a zip"})
    graphgrade(course, "collect", "ps1", broken, status=3)
    _, rows = export(course)
    assert (rows[0]["status"], rows[0]["score"]) == ("needs attention", "")


def test_a_submission_that_was_removed_after_grading_is_named(course):
    shutil.rmtree(course.submitted("ps1", "s1@example.org"))
    said, rows = export(course)
    assert rows[0]["score"] == "" and "submitted/s1@example.org/ps1 is gone" in said


def test_moodle_file(course):
    (course.root / "worksheet.csv").write_text(WORKSHEET.replace("9.00", "100.00"))
    graphgrade(course, "collect", "ps1", "download.zip", "--roster", "worksheet.csv")
    assert "--out-of 100" in export(course, "--format", "moodle", status=1)[0]
    _, rows = export(course, "--format", "moodle", "--out-of", 100)
    assert list(rows[0]) == ["Identifier", "Full name", "Grade", "Last modified (grade)"]
    assert {r["Identifier"]: r["Grade"] for r in rows} == {
        "Participant 31": "94.44",
        "Participant 32": "0",
    }


def test_moodles_own_worksheet_is_filled_in_whatever_its_language(course):
    german = "ID;Name;Bewertung;Bestwertung;Zuletzt geändert\nTeilnehmer/in31;A;;9,00;-\n"
    (course.root / "de.csv").write_text(german, encoding="utf-8")
    options = ["--format", "moodle", "--worksheet"]
    said, rows = export(course, *options, "de.csv", "--column", "Bewertung")
    assert [list(row.values()) for row in rows] == [["Teilnehmer/in31", "A", "8.5", "9,00", "-"]]
    assert "would not know them (1):\n  s2@example.org" in said

    _, rows = export(course, *options, "worksheet.csv")
    assert [(r["Grade"], r["Last modified (grade)"]) for r in rows] == [
        ("8.5", "Monday, 9:00 AM"),
        ("0", "-"),
    ]


def test_a_worksheet_with_another_maximum_is_refused(course):
    (course.root / "100.csv").write_text(WORKSHEET.replace("9.00", "100.00"))
    said, _ = export(course, "--format", "moodle", "--worksheet", "100.csv", status=1)
    assert "--out-of 100" in said and not (course.root / "out.csv").exists()


def test_canvas_needs_canvas_ids(course):
    said, _ = export(course, "--format", "canvas", status=1)
    assert "No student has a Canvas id" in said


@given(st.lists(st.text(st.sampled_from("=+-@,;\"'\t\r\n a학")), min_size=2, max_size=2))
def test_any_text_stays_one_cell_and_no_formula(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(table_bytes([["a", "b"], texts]))
    for cell, text in zip(csv_rows(path)[0].values(), texts, strict=True):
        assert cell in (text, f"'{text}")
        assert len(cell.lstrip()) < 2 or cell.lstrip()[0] not in "=+-@"


def test_the_cells_of_moodles_worksheet_that_are_not_ours_are_unchanged(course):
    comment = "- good start  \n\n=\N{NO-BREAK SPACE}well "
    header, first, *_ = WORKSHEET.splitlines()
    (course.root / "w.csv").write_text(f'{header},Feedback comments\n{first},"{comment}"\n')
    _, (row,) = export(course, "--format", "moodle", "--worksheet", "w.csv")
    assert (row["Grade"], row["Feedback comments"]) == ("8.5", comment)


def test_canvass_own_points_possible_are_checked(tmp_path):
    course = released_course(tmp_path)
    files = download(tmp_path, {"one_101_1_hw1.ipynb": answered(course, add=RIGHT["add"])})
    graphgrade(course, "collect", "ps1", files)
    graphgrade(course, "grade", "ps1")
    canvas = ["--format", "canvas", "--column", "Week 1 (77)"]
    assert "not known here" in export(course, *canvas, status=1)[0]

    (tmp_path / "roster.csv").write_text(
        "Student,ID,SIS Login ID,Section,Week 1 (77),PS1 (78),Current Score\n"
        "    Points Possible,,,,90.00,18.00,(read only)\nOne,101,s1,A,,,\n"
    )
    graphgrade(course, "collect", "ps1", files, "--roster", "roster.csv")
    assert "--out-of 90" in export(course, *canvas, status=1)[0]
    assert "--out-of 18" in export(course, "--format", "canvas", status=1)[0]
    _, rows = export(course, *canvas, "--out-of", 90, status=0)
    assert [row["Week 1 (77)"] for row in rows] == ["90", "20"]
