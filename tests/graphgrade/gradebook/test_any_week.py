"""For any mix of uploads, an exported mark is that of the latest work, or is held."""

import random
import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import pytest
from nbformat import v4

from tests.graphgrade import helpers as h
from tests.graphgrade.downloads import packed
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

STUDENTS = 24
DAYS = 4
LATE_FROM = 3
NAMES = ["hw1.ipynb", "hw1 (1).ipynb", "final.ipynb", "ps1/hw1.ipynb", "Untitled.ipynb"]
HARMLESS = {".DS_Store": "x", "notes.txt": "x", ".virtual_documents/v.ipynb": "x", "a.png": "x"}


@dataclass
class Student:
    number: int
    points: int | None = None
    day: int = 0
    is_clean: bool = True
    """Whether nothing casts doubt on which of their work is the latest."""
    uploads: int = 0
    files: dict = field(default_factory=dict)

    @property
    def login(self):
        return f"s{self.number}"

    def hand_in(self, course, rng, day):
        """A new attempt, as the uploaded files by name."""
        earlier, self.points, self.day = self.points, rng.choice([0, 2, 3, 5]), day
        work, self.is_clean = worth(course, self.points), True
        work.cells.insert(0, v4.new_code_cell(f"day = {day}"))
        name = rng.choice(NAMES)
        inside = {name: work} | dict(rng.sample(sorted(HARMLESS.items()), rng.randint(0, 2)))
        match rng.choice(["plain"] * 4 + ["handout", "old copy", "cut short", "broken zip"]):
            case "handout":
                inside = {"hw1.ipynb": h.answered(course)} | inside
            case "old copy":
                inside = {"hw1.ipynb": worth(course, earlier or 0)} | inside
                self.is_clean = False
            case "cut short":
                inside |= {name: v4.writes(work)[:700], "old.ipynb": worth(course, earlier or 0)}
                self.is_clean = False
            case "broken zip":
                self.files, self.is_clean = {"ps1.zip": packed(inside)[:99]}, False
                return
        self.files = {"ps1.zip": packed(inside)}
        for _ in range(rng.choice([0, 0, 1, 2])):
            self.files = {"ps1.zip": packed(self.files)}
        if len(inside) == 1 and "/" not in name and rng.random() < 0.5:
            self.files = inside


def from_canvas(course, students, day, rng):
    files = {
        f"x_{'LATE_' * (s.day >= LATE_FROM)}{s.number}_{s.day + 1}{s.number}_{name}": data
        for s in students
        for name, data in s.files.items()
    }
    roster = course.root / "roster.csv"
    roster.write_text("Login,Canvas ID\n" + "".join(f"s{n},{n}\n" for n in range(10, 99)))
    collect(course, lms_download(course, files | strays(course, rng), day), "--roster", roster)


def from_moodle(course, students, day, rng):
    files = {
        f"{s.login}_{s.number}_assignsubmission_file/{name}": data
        for s in students
        for name, data in s.files.items()
    }
    options = []
    if not day or rng.random() < 0.7:
        status = ["Submitted for grading", "Submitted for grading - 2 hours late"]
        rows = [(s.number, s.login, status[s.day >= LATE_FROM], f"day {s.day}") for s in students]
        options = ["--roster", worksheet(course, *rows)]
    else:
        for student in students:
            student.is_clean &= student.day < day
    collect(course, lms_download(course, files | strays(course, rng), day), *options)


def from_a_folder(course, students, day, rng):
    """The browser numbers a name that is taken, and the instructor may clear the folder."""
    if rng.random() < 0.3:
        shutil.rmtree(course.root / "mail", ignore_errors=True)
    for student in (s for s in students if s.day == day):
        ((name, data),) = student.files.items()
        if name != "ps1.zip":
            student.is_clean &= not student.uploads
        stem = student.login if name == "ps1.zip" else f"{student.login}_hw1"
        student.is_clean &= not list(course.root.glob(f"mail/{student.login}_hw1*"))
        copy = f" ({student.uploads})" if student.uploads else ""
        mail(course, {f"{stem}{copy}.{name.rpartition('.')[2]}": data}, day)
        student.uploads += 1
    collect(course, mail(course, strays(course, rng), day))


def strays(course, rng):
    files = {"Thumbs.db": "x", "index.html": "x", "hw1.ipynb": h.answered(course)}
    return dict(rng.sample(sorted(files.items()), rng.randint(0, 2)))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("deliver", [from_canvas, from_moodle, from_a_folder])
def test_an_exported_mark_is_the_latest_works_or_is_held(tmp_path, deliver, seed):
    rng = random.Random(f"{deliver.__name__} {seed}")
    course = h.released_course(tmp_path, config=ZERO_IF_LATE)
    students, due = [Student(number) for number in range(10, 10 + STUDENTS)], None

    def check(marks, *, is_graded):
        marks = {name.partition("-")[0]: mark for name, mark in marks.items()}
        assert marks.keys() == {s.login for s in students if s.files}
        for student in (s for s in students if s.files):
            is_late = due and student.day >= LATE_FROM and deliver is not from_a_folder
            right = [0 if is_late else student.points]
            assert marks[student.login] in right + [HELD] * (not is_graded or not student.is_clean)

    for day in range(DAYS):
        for student in rng.sample(students, STUDENTS // 2):
            student.hand_in(course, rng, day)
        deliver(course, [s for s in students if s.files], day, rng)
        check(exported(course), is_graded=False)
        if day == DAYS - 1 or rng.random() < 0.5:
            h.graphgrade(course, "grade", "ps1", status=(0, 3))
            due = rng.choice([None, datetime(2026, 3, 4) + timedelta(minutes=day)])
            set_due_date(course, due)
            check(exported(course), is_graded=True)
    set_due_date(course, due := datetime(2026, 3, 4, 12))
    check(graded(course), is_graded=True)
    assert sum(student.is_clean for student in students if student.files) >= 3
