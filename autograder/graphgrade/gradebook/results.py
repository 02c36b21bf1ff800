"""Each student's marks, and whether they are final."""

from dataclasses import dataclass, field
from enum import StrEnum

from graphgrade.assignment.generate import Assignment, Question
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.collection import Collection
from graphgrade.gradebook.marks import Key
from graphgrade.gradebook.people import Person
from graphgrade.gradebook.records import Record


class Status(StrEnum):
    GRADED = "graded"
    UNMARKED = "manual marking unfinished"
    ATTENTION = "needs attention"
    NOT_GRADED = "not graded"
    MISSING = "not handed in"


@dataclass
class StudentResult:
    """One student's marks. A question that has no mark yet is absent from `marks`."""

    person: Person
    status: Status
    reasons: list[str] = field(default_factory=list)
    submission: str = ""
    """The student id that the work is filed under, which in a team may be another's."""
    group: str = ""
    record: Record | None = None
    """None unless it is for the files and the tests that are there now."""
    marks: dict[Key, float] = field(default_factory=dict)
    comments: dict[Key, str] = field(default_factory=dict)
    penalties: dict[str, float] = field(default_factory=dict)
    late: bool = False
    blocked: bool = False
    """Whether one of the reasons is such that `accept` cannot let it stand."""
    is_waiting: bool = False
    """Whether its files are there, and `grade` has yet to run them."""

    @property
    def name(self) -> str:
        """The id, which commands take, or the roster's name for someone who has none yet."""
        return self.person.id or self.person.label

    @property
    def is_held(self) -> bool:
        return self.status in (Status.ATTENTION, Status.NOT_GRADED)

    @property
    def penalty(self) -> float:
        return sum(self.penalties.values())

    @property
    def total(self) -> float:
        """The marks so far, after the late penalty. Final only when the status is graded."""
        return max(0.0, sum(self.marks.values()) - self.penalty)

    def hold(self, reasons: list[str], *, blocked: bool = False) -> None:
        if reasons:
            self.reasons = (self.reasons if self.is_held else []) + reasons
            self.blocked |= blocked
            self.status = Status.NOT_GRADED if self.is_waiting else Status.ATTENTION


@dataclass
class ClassResults:
    assignment: Assignment
    submissions: dict[str, StudentResult]
    """One for each piece of work, by the student id that it is filed under."""
    students: list[StudentResult]
    """One for each person: those who handed in, with their teams, and then those who did not."""
    collection: Collection
    strangers: list[str]
    """The submissions that match no single row of the roster, if there is one."""

    @property
    def questions(self) -> list[Question]:
        return self.assignment.questions

    @property
    def points(self) -> float:
        return self.assignment.points

    def having(self, *statuses: Status) -> list[StudentResult]:
        return [student for student in self.students if student.status in statuses]

    def submission_of(self, student: str) -> StudentResult:
        """The work that is filed under an id, or that of the student's team."""
        filed = next((s.submission for s in self.students if s.name == student), "")
        if result := self.submissions.get(student) or self.submissions.get(filed):
            return result
        raise GraphgradeError(f"{student!r} has no submission for {self.assignment.name}.")
