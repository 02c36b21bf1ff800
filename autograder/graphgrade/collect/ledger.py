"""What `collect` remembers about an assignment, kept in `submitted/.collect/`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbgrader.api import Gradebook

from graphgrade.collect.roster import Person
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError

VERSION = 1


@dataclass(frozen=True)
class Attempt:
    """The latest files seen from one sender. Orders compare only within a sender."""

    order: float
    digest: str


@dataclass
class Ledger:
    roster: list[Person] = field(default_factory=list)
    students: dict[str, Person] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    """By student, why their latest attempt is not in `submitted/`."""

    @classmethod
    def load(cls, course: Course, assignment: str) -> "Ledger":
        path = store(course, assignment) / "ledger.json"
        if not path.exists():
            return cls()
        body = json.loads(path.read_bytes())
        if body["version"] > VERSION:
            raise GraphgradeError(f"{path} was written by a newer graphgrade. Upgrade this one.")
        return cls(
            [Person(**row) for row in body["roster"]],
            {student: Person(**row) for student, row in body["students"].items()},
            {sender: Attempt(**attempt) for sender, attempt in body["attempts"].items()},
            body["refused"],
        )

    def save(self, course: Course, assignment: str) -> None:
        draft = store(course, assignment) / "ledger.tmp"
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps({"version": VERSION, **asdict(self)}, indent=1))
        draft.replace(draft.with_suffix(".json"))

    def people(self, gradebook: Gradebook) -> dict[str, Person]:
        """Everyone the course knows, by student id, with this assignment's ids and lateness."""
        people = dict(self.students)
        for student in gradebook.students:
            enrolled = Person(
                id=student.id,
                name=f"{student.first_name or ''} {student.last_name or ''}".strip(),
                email=student.email or "",
                canvas_id=student.lms_user_id or "",
            )
            people[student.id] = people.get(student.id, enrolled).completed_by(enrolled)
        return people


def store(course: Course, assignment: str) -> Path:
    """The folder of the ledger and of replaced attempts. nbgrader's globs skip a dot folder."""
    return course.root / course.directory.submitted_directory / ".collect" / assignment
