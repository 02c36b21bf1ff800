"""What the LMS said about one assignment, and what `collect` could not settle.

These are facts as they were given. `reading` works out lateness, teams and holds from them.
"""

import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy
from nbgrader.api import Gradebook, Student

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook import _migrations
from graphgrade.gradebook.database import COLLECTIONS, has_table, put
from graphgrade.gradebook.people import Person, match

VERSION = 2


@dataclass(frozen=True)
class MoodleStatus:
    """What a grading worksheet says of one submission."""

    text: str = ""
    seconds_late: int = 0
    modified: str = ""
    """When it last changed, as Moodle wrote it. It is only ever compared with another."""

    @property
    def is_submitted(self) -> bool:
        return self.text.casefold().startswith("submitted")

    @property
    def version(self) -> str:
        """The best sign that the worksheet has of a new attempt."""
        return self.modified or self.text.replace(" - Graded", "")


@dataclass(frozen=True)
class Row:
    person: Person
    group: str = ""
    status: MoodleStatus | None = None


@dataclass
class Roster:
    rows: list[Row] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)
    """The maximum of each grade column that the LMS already has, by its heading."""

    @cached_property
    def is_moodle_teams(self) -> bool:
        return any(row.group and row.status for row in self.rows)

    def rows_of(self, people: list[Person]) -> dict[Person, Row]:
        """Each person's own row. A Moodle team has none: its number is no participant's."""
        rows = {row.person: row for row in self.rows}
        found = {person: rows[row] for person, row in match(people, list(rows)).items()}
        if not self.is_moodle_teams:
            return found
        # Before Moodle 4.1, each member had a copy named `Team-Full Name`.
        return {
            person: row
            for person, row in found.items()
            if not person.moodle_id
            or _in_a_file_name(person.name).endswith(_in_a_file_name(row.person.name))
        }

    def teams_of(self, people: list[Person]) -> dict[Person, list[Row]]:
        """The rows of everyone for whom each of these people handed in."""
        groups, named = defaultdict(list), defaultdict(set)
        for row in self.rows:
            groups[row.group].append(row)
            named[_in_a_file_name(row.group)].add(row.group)
        own, teams = self.rows_of(people), {}
        for person in people:
            names = named[_in_a_file_name(person.name)] - {""} if self.is_moodle_teams else set()
            if theirs := own.get(person):
                teams[person] = groups[theirs.group] if theirs.group else [theirs]
            else:
                teams[person] = groups[names.pop()] if len(names) == 1 else []
        return teams


@dataclass
class HandIn:
    """What is known of the work under one student id."""

    person: Person
    source: str = ""
    """`canvas`, `moodle`, or for any other download the sender's name as it was written."""
    attempts: list[str] = field(default_factory=list)
    """A digest of each attempt that a download has held. The latest is last."""
    number: int = 0
    copy: int = 0
    date: float = 0
    """Of the latest upload: Canvas's number for it, the number in its name, and its file date."""
    late_in_canvas: bool = False
    status: MoodleStatus | None = None
    """From the last worksheet that listed them."""
    modified: str = ""
    """`status.modified` as it came with this attempt."""
    version_before: str | None = None
    """`status.version` as it was before this attempt."""
    replaced_work: bool = False
    refused: str = ""
    """Why their latest attempt is not in `submitted/`."""
    doubts: dict[str, str] = field(default_factory=dict)
    """By a digest of their contents, files that may be later work and were not collected."""
    settled: list[str] = field(default_factory=list)
    """Such digests of the files that the instructor has ruled on."""
    accepted: list[str] = field(default_factory=list)
    """The holds on this attempt that the instructor has let stand."""

    def settle_doubts(self) -> None:
        self.settled += self.doubts
        self.doubts = {}


@dataclass
class Collection:
    roster: Roster = field(default_factory=Roster)
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    unfinished: list[str] = field(default_factory=list)
    """The students whom a `collect` began to file, and did not finish."""

    def claim_rows(self) -> None:
        """A row that has a submission takes its LMS ids, so that no namesake can claim it later."""
        found = self.roster.rows_of([hand_in.person for hand_in in self.hand_ins.values()])
        ids = {row: replace(p, id="", name="", email="") for p, row in found.items()}
        self.roster.rows = [
            replace(row, person=row.person.completed_by(ids.get(row, Person())))
            for row in self.roster.rows
        ]

    def note_statuses(self) -> None:
        """A hand-in keeps its status even when a later roster leaves it out."""
        people = [hand_in.person for hand_in in self.hand_ins.values()]
        own, teams = self.roster.rows_of(people), self.roster.teams_of(people)
        for hand_in in self.hand_ins.values():
            rows = [own[hand_in.person]] if hand_in.person in own else teams[hand_in.person]
            hand_in.status = next((row.status for row in rows if row.status), hand_in.status)

    def filed_under(self, present: list[str]) -> dict[str, str]:
        """For each member of a team that has a folder among `present`, the id of that folder."""
        people = [self.hand_ins[student].person for student in present if student in self.hand_ins]
        teams = self.roster.teams_of(people)
        return {row.person.new_id: p.id for p in people for row in teams[p] if row.group}

    def people(self, gradebook: Gradebook) -> dict[str, Person]:
        """Everyone the course knows, by student id, with this assignment's LMS ids."""
        people = {student: hand_in.person for student, hand_in in self.hand_ins.items()}
        for student in gradebook.students:
            enrolled = Person(
                id=student.id,
                name=f"{student.first_name or ''} {student.last_name or ''}".strip(),
                email=student.email or "",
                canvas_id=student.lms_user_id or "",
            )
            people[student.id] = people.get(student.id, enrolled).completed_by(enrolled)
        return people


def earlier_attempts(course: Course, assignment: str) -> Path:
    """Where replaced attempts are kept. nbgrader's globs skip a dot folder."""
    return course.root / course.directory.submitted_directory / ".collect" / assignment / "earlier"


def load_collection(course: Course, gradebook: Gradebook, assignment: str) -> Collection:
    query = sqlalchemy.select(COLLECTIONS.c.body).where(COLLECTIONS.c.assignment == assignment)
    if has_table(gradebook, COLLECTIONS) and (body := gradebook.db.scalar(query)):
        return _decode(json.loads(body))
    ledger = earlier_attempts(course, assignment).with_name("ledger.json")
    if not ledger.exists():
        return Collection()
    collection = _decode(_migrations.collection_from_ledger(ledger))
    with suppress(sqlalchemy.exc.OperationalError):  # A read-only archive can still be read.
        save_collection(gradebook, assignment, collection)
    gradebook.db.rollback()
    return collection


def save_collection(gradebook: Gradebook, assignment: str, collection: Collection) -> None:
    """Commit the facts, and give Formgrader the names that it does not have yet."""
    put(gradebook, COLLECTIONS, assignment, json.dumps({"version": VERSION, **asdict(collection)}))
    students = {student.id: student for student in gradebook.students}
    for person in (hand_in.person for hand_in in collection.hand_ins.values()):
        student = students.get(person.id) or Student(id=person.id)
        if person.name and not student.first_name:
            # Formgrader's marking page puts a name into its HTML as it is.
            name = re.sub(r"[<>]", "", person.name)
            last, comma, first = name.partition(",")
            if not comma:
                first, _, last = name.rpartition(" ")
            student.first_name, student.last_name = first.strip(), last.strip()
        student.email = student.email or person.email or None
        student.lms_user_id = student.lms_user_id or person.canvas_id or None
        gradebook.db.add(student)
    gradebook.db.commit()


def _decode(body: dict[str, Any]) -> Collection:
    if body["version"] > VERSION:
        raise GraphgradeError("The gradebook was written by a newer graphgrade. Upgrade this one.")

    def nested(entry: dict[str, Any]) -> dict[str, Any]:
        status = entry.get("status") and MoodleStatus(**entry["status"])
        return entry | {"person": Person(**entry["person"]), "status": status}

    return Collection(
        Roster([Row(**nested(row)) for row in body["roster"]["rows"]], body["roster"]["points"]),
        {student: HandIn(**nested(entry)) for student, entry in body["hand_ins"].items()},
        body["unfinished"],
    )


def _in_a_file_name(name: str) -> str:
    """A name with the changes that Moodle makes to it in a download."""
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", name.replace("_", " ")).casefold().split())
