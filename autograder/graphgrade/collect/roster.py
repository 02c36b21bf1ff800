"""Who is in the class, and which of them sent a submission."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.spreadsheet import read_table, squash

TITLES = {
    "id": ("SIS Login ID", "Username", "Login", "Login ID", "NetID", "Student ID", "ID", "SID"),
    "name": ("Full name", "Name", "Student name", "Student"),
    "first": ("First name", "Given name", "First"),
    "last": ("Last name", "Surname", "Family name", "Last"),
    "email": ("Email", "Email address"),
    "canvas_id": ("Canvas ID", "Canvas user ID", "LMS user ID"),
    "moodle_id": ("Identifier",),
}
# Rows of a Canvas gradebook that are not students.
NOT_STUDENTS = {"pointspossible", "studenttest"}
SECONDS = {"year": 31_536_000, "day": 86_400, "hour": 3_600, "min": 60, "sec": 1}


@dataclass(frozen=True)
class Person:
    """What a roster row or a file name says about a student; unknown parts are empty."""

    id: str = ""
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    moodle_id: str = ""
    seconds_late: int = 0

    @property
    def label(self) -> str:
        return self.name or self.id or self.email or self.canvas_id or self.moodle_id

    def with_lms_ids(self, other: "Person") -> "Person":
        return self.completed_by(Person(canvas_id=other.canvas_id, moodle_id=other.moodle_id))

    def completed_by(self, other: "Person") -> "Person":
        return Person(**{key: value or getattr(other, key) for key, value in vars(self).items()})


def read_roster(path: Path) -> list[Person]:
    """Read a class list, a Canvas gradebook export or a Moodle grading worksheet."""
    table = read_table(path, [title for titles in TITLES.values() for title in titles])
    columns = {part: table.column(*titles) for part, titles in TITLES.items()}
    columns["status"] = table.column("Status")
    if table.column("SIS Login ID", "SIS User ID") is not None or (
        table.column("Student") == 0 and table.column("ID") == 1 and table.column("Section")
    ):
        columns["canvas_id"] = table.column("ID")
        columns["id"] = table.column("SIS Login ID", "SIS User ID")

    people: dict[Person, int] = {}
    for line, row in table.rows.items():
        cell = {part: "" if column is None else row[column] for part, column in columns.items()}
        participant = re.search(r"\d+$", cell["moodle_id"])
        person = Person(
            id=cell["id"],
            name=f"{cell['first']} {cell['last']}".strip() or cell["name"],
            email=cell["email"],
            canvas_id=cell["canvas_id"],
            moodle_id=participant[0] if participant else "",
            seconds_late=_seconds_late(cell["status"]),
        )
        if squash(person.label) and squash(person.name) not in NOT_STUDENTS:
            people.setdefault(person, line)
    _refuse_shared_ids(path, people)
    if not people:
        raise GraphgradeError(f"{path} lists no students under its header.")
    return list(people)


def _seconds_late(status: str) -> int:
    """Read Moodle's `Submitted for grading - 1 day 2 hours late`."""
    late = re.search(r"((?:\d+ \w+ )+)late", status.casefold())
    parts = re.findall(rf"(\d+) ({'|'.join(SECONDS)})", late[1]) if late else []
    return sum(int(count) * SECONDS[unit] for count, unit in parts)


def _refuse_shared_ids(path: Path, people: Mapping[Person, int]) -> None:
    for part in ("id", "canvas_id", "moodle_id"):
        lines: dict[str, int] = {}
        for person, line in people.items():
            value = getattr(person, part)
            if value and lines.setdefault(folder_name(value).casefold(), line) != line:
                first = lines[folder_name(value).casefold()]
                raise GraphgradeError(
                    f"{path}: lines {first} and {line} have the same id, {value}."
                )


def folder_name(text: str) -> str:
    """Make a student id that is safe as a folder name and in nbgrader's globs and URLs."""
    return re.sub(r"[^\w.@-]+", "_", text)[:60].strip("_.-@") or "student"


def match(senders: Sequence[Person], roster: Sequence[Person]) -> dict[Person, Person]:
    """Pair senders with roster rows: by LMS id, then by id, then by name, and never by a guess."""
    pairs: dict[Person, Person] = {}
    for keys in (_lms_ids, _logins, _spellings):
        taken = set(pairs.values())
        index = defaultdict(set)
        for row in roster:
            if row not in taken and (row.name or keys is not _spellings):
                for key in keys(row):
                    index[key].add(row)
        candidates = {
            sender: {row for key in keys(sender) for row in index[key] if _may_be(sender, row)}
            for sender in senders
            if sender not in pairs
        }
        claims = Counter(row for rows in candidates.values() for row in rows)
        for sender, rows in candidates.items():
            if len(rows) == 1 and claims[row := rows.pop()] == 1:
                pairs[sender] = row
    return pairs


def absent(roster: Sequence[Person], handed_in: Sequence[Person]) -> list[Person]:
    present = set(match(handed_in, roster).values())
    return [row for row in roster if row not in present]


def _lms_ids(person: Person) -> set[str]:
    ids = {"canvas": person.canvas_id, "moodle": person.moodle_id}
    return {f"{lms}:{number}" for lms, number in ids.items() if number}


def _logins(person: Person) -> set[str]:
    logins = (person.id, person.email, person.email.partition("@")[0])
    return {folder_name(login).casefold() for login in logins if login}


def _spellings(person: Person) -> set[str]:
    """Canvas runs a name together, family name first; people drop accents in file names."""
    words = re.split(r"[\s,_]+", unicodedata.normalize("NFKD", person.name or person.id))
    return {squash("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}


def _may_be(sender: Person, row: Person) -> bool:
    ids = ((sender.canvas_id, row.canvas_id), (sender.moodle_id, row.moodle_id))
    return not any(ours and theirs and ours != theirs for ours, theirs in ids)
