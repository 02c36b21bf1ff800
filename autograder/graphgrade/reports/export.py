"""Marks as a plain CSV file, or as the file that Canvas or Moodle imports."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.files.spreadsheet import (
    Value,
    Verbatim,
    format_points,
    number_in,
    read_table,
    squash,
)
from graphgrade.gradebook.results import ClassResults, Status, StudentResult

Rows = list[list[Value]]


@dataclass
class Export:
    """The rows of one file, and who is in it. Only a final mark is ever given as a number."""

    results: ClassResults
    scale: float | None = None
    """The maximum to scale the marks to."""
    unfinished: bool = False
    """Count questions that nobody has marked yet as 0."""
    exported: list[StudentResult] = field(default_factory=list)
    unknown: list[StudentResult] = field(default_factory=list)
    """Students with a mark whom the LMS would not recognise."""

    @property
    def out_of(self) -> float:
        return self.scale or self.results.points

    def plain(self) -> Rows:
        questions = self.results.questions
        first = ["student", "name", "email", "status", "score", "max_score", "late", "late_penalty"]
        labels = [question.label for question in questions]
        rows: Rows = [[*first, *labels, "canvas_id", "moodle_id", "details", "group"]]
        self.exported = self._ready()
        for student in self.results.students:
            who = student.person
            score = self._score(student) if self._is_ready(student) else None
            rows.append(
                [who.id, who.name, who.email, student.status, score, self.out_of]
                + ["yes" if student.late else "", student.penalty or None]
                + [student.marks.get(question.key) for question in questions]
                + [who.canvas_id, who.moodle_id, "; ".join(student.reasons), student.group]
            )
        return rows

    def canvas(self, column: str | None) -> Rows:
        """Students without a mark get no row: Canvas reads an empty cell as "erase the grade"."""
        title = column or self.results.assignment.name
        students = self._by_lms_id("canvas_id", "Canvas")
        # Canvas finds a column by its number or else its name, and keeps that column's maximum.
        name, number = _column_parts(title)
        for heading, maximum in self.results.collection.roster.points.items():
            its_name, its_number = _column_parts(heading)
            if its_number == number if number else its_name == name:
                self._check_maximum(f"Canvas's column {heading!r}", maximum, "Canvas")
                break
        else:
            if number and not self.scale:
                raise GraphgradeError(
                    f"Canvas keeps the Points Possible of {title!r}, and they are not known here. "
                    "Give them with --out-of, or give `graphgrade collect` Canvas's gradebook "
                    "export as --roster."
                )
        rows: Rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
            ["Points Possible", "", "", "", "", self.out_of],
        ]
        for user, student in students.items():
            rows.append([student.person.label, user, "", "", "", self._score(student)])
        return rows

    def moodle(self, column: str | None) -> Rows:
        students, roster = self._by_lms_id("moodle_id", "Moodle"), self.results.collection.roster
        if not any(row.status for row in roster.rows):
            raise GraphgradeError(
                "Moodle's download does not tell a team from a participant, or a draft from "
                "submitted work. Give Moodle's grading worksheet with --worksheet."
            )
        self._check_maximum("Moodle's worksheet", roster.points.get("Grade"), "Moodle")
        rows: Rows = [["Identifier", "Full name", column or "Grade", "Last modified (grade)"]]
        for number, student in students.items():
            rows.append([f"Participant {number}", student.person.label, self._score(student), "-"])
        return rows

    def moodle_worksheet(self, path: Path, column: str | None) -> Rows:
        """Moodle's own worksheet with the grades filled in, which works in any language."""
        column = column or "Grade"
        table = read_table(path, [column, "Identifier"])
        grade = table.column(column)
        if grade is None:
            raise GraphgradeError(f"{path} has no column {column!r}. Name it with --column.")
        identifier = table.column("Identifier") or 0
        maximum = table.column("Maximum Grade") or grade + 1  # Where it stands in every language.
        students = self._by_lms_id("moodle_id", "Moodle")
        listed = {row.person.moodle_id for row in self.results.collection.roster.rows}
        rows: Rows = [[*map(Verbatim, table.header)]]
        for line, row in table.rows.items():
            self._check_maximum(str(path), number_in("".join(row[maximum : maximum + 1])), "Moodle")
            number = re.sub(r"\D", "", row[identifier])
            # Without an English worksheet, only the name shows that the number is not a team's.
            names = map(squash, [*row, row[identifier].removesuffix(number)])
            if (student := students.get(number)) and (
                number in listed or squash(student.person.name) in names
            ):
                cells = table.verbatim[line]
                rows.append(
                    [*cells[:grade], self._score(students.pop(number)), *cells[grade + 1 :]]
                )
        if len(rows) == 1 and students:
            raise GraphgradeError(f"{path} lists none of this assignment's participants.")
        self.unknown += students.values()
        self.exported = [student for student in self.exported if student not in self.unknown]
        return rows

    def _check_maximum(self, where: str, maximum: float | None, lms: str) -> None:
        """18 out of 20 would go in as 18 out of the LMS's 100."""
        if maximum is not None and format_points(maximum) != format_points(self.out_of):
            raise GraphgradeError(
                f"{where} is out of {format_points(maximum)} and the marks are out of "
                f"{format_points(self.out_of)}. Scale them with --out-of "
                f"{format_points(maximum)}, or change the maximum in {lms} and download it again."
            )

    def _by_lms_id(self, part: str, lms: str) -> dict[str, StudentResult]:
        if not any(getattr(student.person, part) for student in self.results.students):
            raise GraphgradeError(
                f"No student has a {lms} id. Collect {lms}'s own download, or give "
                f"`graphgrade collect` a --roster saved from {lms}."
            )
        self.exported = [student for student in self._ready() if getattr(student.person, part)]
        self.unknown = [student for student in self._ready() if not getattr(student.person, part)]
        return {getattr(student.person, part): student for student in self.exported}

    def _ready(self) -> list[StudentResult]:
        return [student for student in self.results.students if self._is_ready(student)]

    def _is_ready(self, student: StudentResult) -> bool:
        unfinished = self.unfinished and student.status is Status.UNMARKED
        return student.status is Status.GRADED or unfinished

    def _score(self, student: StudentResult) -> float:
        if self.out_of == self.results.points or not self.results.points:
            return student.total
        return round(student.total * self.out_of / self.results.points, 2)


def _column_parts(heading: str) -> tuple[str, str]:
    """The name and the number in `Colab 1 (4321)`."""
    number = re.search(r"\((\d+)\)\s*$", heading)
    return (squash(heading[: number.start()]), number[1]) if number else (squash(heading), "")
