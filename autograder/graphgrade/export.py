"""Marks as a plain CSV file, or as the file that Canvas or Moodle imports."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.spreadsheet import Cell, Table, format_points, read_table
from graphgrade.standings import Standing, Standings, Status

Rows = list[list[Cell]]


@dataclass
class Export:
    """The rows of one file, and who is in it. Only a final mark is ever given as a number."""

    standings: Standings
    out_of: float
    unfinished: bool = False
    """Count questions that nobody has marked yet as 0."""
    exported: list[Standing] = field(default_factory=list)
    unknown: list[Standing] = field(default_factory=list)
    """Students with a mark whom the LMS would not recognise."""

    def plain(self) -> Rows:
        questions = self.standings.questions
        first = ["student", "name", "email", "status", "score", "max_score", "late", "late_penalty"]
        labels = [question.label for question in questions]
        rows: Rows = [[*first, *labels, "canvas_id", "moodle_id", "details"]]
        self.exported = self._ready()
        for student in self.standings.students:
            who = student.person
            score = self._score(student) if self._is_ready(student) else None
            rows.append(
                [who.id, who.name, who.email, student.status, score, self.out_of]
                + ["yes" if student.late else "", student.penalty or None]
                + [student.marks.get(question.key) for question in questions]
                + [who.canvas_id, who.moodle_id, "; ".join(student.reasons)]
            )
        return rows

    def canvas(self, column: str | None) -> Rows:
        """Students without a mark get no row: Canvas reads an empty cell as "erase the grade"."""
        title = column or self.standings.assignment.name
        rows: Rows = [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", title],
            ["Points Possible", "", "", "", "", self.out_of],
        ]
        for number, student in self._by_lms_id("canvas_id", "Canvas").items():
            rows.append([student.person.label, number, "", "", "", self._score(student)])
        return rows

    def moodle(self, column: str | None) -> Rows:
        rows: Rows = [["Identifier", "Full name", column or "Grade", "Last modified (grade)"]]
        for number, student in self._by_lms_id("moodle_id", "Moodle").items():
            rows.append([f"Participant {number}", student.person.label, self._score(student), "-"])
        return rows

    def moodle_worksheet(self, path: Path, column: str | None) -> Rows:
        """Moodle's own worksheet with the grades filled in, which works in any language."""
        column = column or "Grade"
        table = read_table(path, [column, "Identifier"])
        grade = table.column(column)
        if grade is None:
            raise GraphgradeError(f"{path} has no column {column!r}. Name it with --column.")
        self._check_maximum(table, grade, path)
        identifier = table.column("Identifier") or 0
        students = self._by_lms_id("moodle_id", "Moodle")
        rows: Rows = [[*table.header]]
        for row in table.rows.values():
            if student := students.pop(re.sub(r"\D", "", row[identifier]), None):
                rows.append([*row[:grade], self._score(student), *row[grade + 1 :]])
        if len(rows) == 1 and students:
            raise GraphgradeError(f"{path} lists none of this assignment's participants.")
        self.unknown += students.values()
        self.exported = [student for student in self.exported if student not in self.unknown]
        return rows

    def _check_maximum(self, table: Table, grade: int, path: Path) -> None:
        """18 out of 20 would go in as 18 out of Moodle's default, 100."""
        column = table.column("Maximum Grade")
        column = grade + 1 if column is None else column  # Where it stands in every language.
        for row in table.rows.values():
            stated = re.fullmatch(r"\d+([.,]\d+)?", "".join(row[column : column + 1]))
            if stated and (maximum := float(stated[0].replace(",", "."))) != self.out_of:
                raise GraphgradeError(
                    f"{path} is out of {format_points(maximum)} and the marks are out of "
                    f"{format_points(self.out_of)}. Scale them with --out-of "
                    f"{format_points(maximum)}, or change the maximum in Moodle."
                )

    def _by_lms_id(self, part: str, lms: str) -> dict[str, Standing]:
        if not any(getattr(student.person, part) for student in self.standings.students):
            raise GraphgradeError(
                f"No student has a {lms} id. Collect {lms}'s own download, or give "
                f"`graphgrade collect` a --roster saved from {lms}."
            )
        self.exported = [student for student in self._ready() if getattr(student.person, part)]
        self.unknown = [student for student in self._ready() if not getattr(student.person, part)]
        return {getattr(student.person, part): student for student in self.exported}

    def _ready(self) -> list[Standing]:
        return [student for student in self.standings.students if self._is_ready(student)]

    def _is_ready(self, student: Standing) -> bool:
        unfinished = self.unfinished and student.status is Status.UNMARKED
        return student.status is Status.GRADED or unfinished

    def _score(self, student: Standing) -> float:
        if self.out_of == self.standings.points or not self.standings.points:
            return student.total
        return round(student.total * self.out_of / self.standings.points, 2)
