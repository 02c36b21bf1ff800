"""Reads a class list, a Canvas gradebook export or a Moodle grading worksheet."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.files.spreadsheet import Table, number_in, read_table, squash
from graphgrade.gradebook.collection import MoodleStatus, Roster, Row
from graphgrade.gradebook.people import Person, folder_name

TITLES = {
    "id": ("SIS Login ID", "Username", "Login", "Login ID", "NetID", "Student ID", "ID", "SID"),
    "name": ("Full name", "Name", "Student name", "Student"),
    "first": ("First name", "Given name", "First"),
    "last": ("Last name", "Surname", "Family name", "Last"),
    "email": ("Email", "Email address"),
    "canvas_id": ("Canvas ID", "Canvas user ID", "LMS user ID"),
    "moodle_id": ("Identifier",),
}
DETAILS = {
    "group": ("Group", "Group name", "Team"),
    "status": ("Status",),
    "modified": ("Last modified (submission)",),
    "maximum": ("Maximum Grade",),
}
NO_GROUP = {"", "na", "none", "nogroup", "alone", "solo", "individual", "tba", "tbd"}
SECONDS = {"year": 31_536_000, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}


def read_roster(path: Path) -> Roster:
    """Columns are found by their headings, in any order and any letter case."""
    table = read_table(path, [title for titles in TITLES.values() for title in titles])
    columns = {part: table.column(*titles) for part, titles in (TITLES | DETAILS).items()}
    if table.column("SIS Login ID", "SIS User ID") is not None or (
        table.column("Student") == 0 and table.column("ID") == 1 and table.column("Section")
    ):
        columns["canvas_id"] = table.column("ID")
        columns["id"] = table.column("SIS Login ID", "SIS User ID")

    rows: dict[Row, int] = {}
    points: dict[str, float] = {}
    for line, cells in table.rows.items():
        cell = {part: "" if column is None else cells[column] for part, column in columns.items()}
        # A data frame with a gap in a column saves its whole numbers as 101.0.
        cell |= {part: re.sub(r"^(\d+)\.0$", r"\1", cell[part]) for part in ("id", "canvas_id")}
        participant = re.search(r"\d+$", cell["moodle_id"])
        person = Person(
            id=cell["id"],
            name=f"{cell['first']} {cell['last']}".strip() or cell["name"],
            email=cell["email"],
            canvas_id=cell["canvas_id"],
            moodle_id=participant[0] if participant else "",
        )
        if squash(person.name) == "pointspossible":
            points = _points_possible(table, cells)
        elif squash(person.label) and squash(person.label) not in ("studenttest", "total"):
            status = MoodleStatus(cell["status"], _seconds_late(cell["status"]), cell["modified"])
            group = "" if squash(cell["group"]) in NO_GROUP else cell["group"]
            rows.setdefault(Row(person, group, status if participant else None), line)
            if maximum := number_in(cell["maximum"]):
                points["Grade"] = maximum
    _refuse_shared_ids(path, rows)
    if not rows:
        raise GraphgradeError(f"{path} lists no students under its header.")
    return Roster(_with_one_spelling(list(rows)), points)


def is_english_worksheet(path: Path) -> bool:
    try:
        return read_table(path, ["Identifier", "Status"]).column("Identifier") is not None
    except GraphgradeError:
        return False


def _points_possible(table: Table, cells: list[str]) -> dict[str, float]:
    numbers = zip(table.header, map(number_in, cells), strict=True)
    return {heading: number for heading, number in numbers if number is not None}


def _with_one_spelling(rows: list[Row]) -> list[Row]:
    """A list typed by hand has `Team A` and `team a`."""
    first: dict[str, str] = {}
    return [
        replace(row, group=first.setdefault(" ".join(row.group.casefold().split()), row.group))
        for row in rows
    ]


def _seconds_late(status: str) -> int:
    """Read Moodle's `Submitted for grading - 1 day 2 hours late`."""
    late = re.search(r"((?:\d+ \w+ )+)late", status.casefold())
    parts = re.findall(rf"(\d+) ({'|'.join(SECONDS)})", late[1]) if late else []
    return sum(int(count) * SECONDS[unit] for count, unit in parts)


def _refuse_shared_ids(path: Path, rows: Mapping[Row, int]) -> None:
    for part in ("id", "canvas_id", "moodle_id"):
        lines: dict[str, int] = {}
        for row, line in rows.items():
            value = getattr(row.person, part)
            if value and lines.setdefault(folder_name(value).casefold(), line) != line:
                first = lines[folder_name(value).casefold()]
                raise GraphgradeError(
                    f"{path}: lines {first} and {line} have the same id, {value}."
                )
