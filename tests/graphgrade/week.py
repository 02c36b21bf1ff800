"""A tiny course's week, driven by the real commands."""

import os
import zipfile
from datetime import datetime

from nbformat import v4

from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade import helpers as h
from tests.graphgrade.downloads import csv_rows, packed

ZERO_IF_LATE = "c.LateSubmissionPlugin.penalty_method = 'zero'"
HOOKS = "from graphgrade.nbgrader_hooks import use_graphgrade\nuse_graphgrade(c)"
HELD = "held"
DAY = 86_400
MONDAY = datetime(2026, 3, 2, 12).timestamp()


def worth(course, points):
    """A notebook that earns these points, with its written answer left blank."""
    add = h.RIGHT if points in (2, 5) else h.WRONG
    mean = h.RIGHT if points in (3, 5) else h.WRONG
    return h.answered(course, add=add["add"], mean=mean["mean"])


def as_bytes(content):
    text = v4.writes(content) if isinstance(content, dict) else content
    return text if isinstance(text, bytes) else text.encode()


def mail(course, files, day=0):
    """Save files in the instructor's folder of uploads, `day` days into the week."""
    for name, content in files.items():
        path = course.root / "mail" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        os.utime(path, (MONDAY + day * DAY,) * 2)
    return course.root / "mail"


def lms_download(course, files, day=0):
    """Canvas and Moodle date each file when it is downloaded."""
    when = datetime.fromtimestamp(MONDAY + day * DAY).timetuple()[:6]
    path = course.root / "download.zip"
    path.write_bytes(packed({zipfile.ZipInfo(name, when): data for name, data in files.items()}))
    return path


def worksheet(course, *rows, groups=False):
    """Each row is (participant, name, status, last modified), and then the group if any."""
    lines = ["Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)"]
    lines[0] += ",Group" * groups
    for number, name, status, *rest in rows:
        lines.append(",".join([f"Participant {number}", name, status, "", "9.00", *rest]))
    (course.root / "worksheet.csv").write_text("\n".join(lines))
    return course.root / "worksheet.csv"


def collect(course, path, *options, status=(0, 3)):
    return h.graphgrade(course, "collect", "ps1", path, *options, status=status)


def set_due_date(course, when):
    with open_gradebook(course) as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate=when)


def exported(course, assignment="ps1"):
    """Each student's exported mark or `HELD`, leaving out those who did not hand in."""
    h.graphgrade(course, "export", assignment, status=(0, 3))
    return {
        row["student"] or row["name"]: float(row["score"]) if row["score"] else HELD
        for row in csv_rows(course.root / f"reports/{assignment}-csv.csv")
        if row["status"] != "not handed in"
    }


def graded(course):
    h.graphgrade(course, "grade", "ps1", status=(0, 3))
    return exported(course)
