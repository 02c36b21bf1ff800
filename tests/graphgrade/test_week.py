"""A teaching week with the real colab1, from Canvas's zip to Canvas's import file."""

import shutil
from copy import deepcopy
from pathlib import Path

from bs4 import BeautifulSoup
from nbformat import v4

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from tests.graphgrade.downloads import csv_rows, download, packed
from tests.graphgrade.helpers import cell_named, graphgrade, mark_by_hand, read

REPOSITORY = Path(__file__).parents[2]
ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Colab 1 (4321)
    Points Possible,,,,,100
"Smith, Jr.",101,,right,A,
=1+1,102,,partly,A,
"Three, Student",103,,blank,A,
"Four, Student",104,,late,A,
"Five, Student",105,,damaged,A,
시험 학생,106,,korean,A,
"Seven, Student",107,,truncated,A,
"Eight, Student",108,,absent,A,
"""


def test_a_week_for_a_mixed_class(tmp_path):
    shutil.copytree(REPOSITORY / "source/colab1", tmp_path / "source/colab1")
    shutil.copy(REPOSITORY / "nbgrader_config.py", tmp_path)
    (tmp_path / "roster.csv").write_text(ROSTER, encoding="utf-8")
    course = Course.open(tmp_path)
    graphgrade(course, "release", "colab1")
    graphgrade(course, "solutions", "colab1")

    questions = generate(course, "colab1").questions
    written = [question for question in questions if question.by_hand]
    full = sum(question.points for question in questions)
    lost = sum(q.points for q in questions if q.name.startswith("average_degree-test"))
    blank = read(course.release("colab1") / "colab1.ipynb")
    right = read(tmp_path / "solutions/colab1/colab1.ipynb")
    partly, damaged = deepcopy(right), deepcopy(right)
    cell_named(partly, "average_degree").source = "def average_degree(*arguments):\n    return 0"
    damaged.cells = [cell for cell in damaged.cells if not cell.id.endswith("-test")]
    for cell in damaged.cells:
        cell.metadata = {}
    assert written and lost

    canvas = download(
        tmp_path,
        {
            "smithjr_101_1_colab1.ipynb": blank,
            "smithjr_101_9_colab1-1.ipynb": right,
            "11_102_2_colab1.zip": packed({"colab1/colab1.ipynb": partly}),
            "threestudent_103_3_colab1.ipynb": blank,
            "fourstudent_LATE_104_4_colab1.ipynb": right,
            "fivestudent_105_5_colab1 (1).ipynb": damaged,
            "학생시험_106_6_과제.ipynb": right,
            "sevenstudent_107_7_colab1.ipynb": v4.writes(right)[:2000],
        },
    )
    said = graphgrade(course, "collect", "colab1", canvas, "--roster", "roster.csv")
    assert "7 new" in said and "Not handed in (1):\n  Eight, Student" in said
    graphgrade(course, "grade", "colab1", status=3)

    export = ["export", "colab1", "--format", "canvas", "--column", "Colab 1 (4321)"]
    assert "Manual marking unfinished" in graphgrade(course, *export, status=3)
    exported = tmp_path / "reports/colab1-canvas.csv"
    assert [row["ID"] for row in csv_rows(exported)] == ["", "103"]

    for student in ("right", "partly", "late", "damaged", "korean"):
        for question in written:
            score = question.points - (student == "korean" and question == written[0]) / 2
            where = {"name": "colab1", "assignment": "colab1"}
            mark_by_hand(course, student, question.name, score, "Well put.", **where)
    said = graphgrade(course, *export, status=3)
    assert "unfinished" not in said and "truncated: needs attention" in said
    assert {r["ID"]: (r["Student"], float(r["Colab 1 (4321)"])) for r in csv_rows(exported)} == {
        "": ("Points Possible", full),
        "101": ("Smith, Jr.", full),
        "102": ("'=1+1", full - lost),
        "103": ("Three, Student", 0),
        "104": ("Four, Student", full),
        "105": ("Five, Student", full),
        "106": ("시험 학생", full - 0.5),
    }

    assert "7 of 7 students" in graphgrade(course, "feedback", "colab1")
    late = (course.feedback("colab1", "late") / "colab1.html").read_text(encoding="utf-8")
    assert all(text in late for text in ("Handed in late", "Well put.", "<math"))
    assert "HIDDEN" not in late

    graphgrade(course, "report", "colab1")
    report = BeautifulSoup((tmp_path / "reports/colab1.html").read_bytes(), "html.parser")
    assert {tile.contents[1]: tile.strong.text for tile in report.select(".figures div")} == {
        "handed in": "7",
        "fully marked": "6",
        "to mark by hand": "0",
        "need attention": "1",
        "late": "1",
        "not handed in": "1",
    }
    rates = {row.td.text: row.select("td")[1].text for row in report.select("tr:has(.bar)")}
    assert rates["average_degree-test"] == "67%"
    assert sum(int(bar.contents[0].text or 0) for bar in report.select(".histogram div")) == 6
    failures = report.find("h2", string="Commonest failed checks").find_next("table").text
    assert "checks.call(average_degree" in failures and "hint=" not in failures
