"""Where each student stands: the one rule for a final mark, which every command reads."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import StrEnum

from nbgrader.api import Gradebook

from graphgrade.assignment.generate import Assignment, Question, generate
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import RECEIPT
from graphgrade.gradebook import holds, migrations
from graphgrade.gradebook.collection import Collection, HandIn, Row, load_collection
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.lateness import LatePolicy, seconds_late
from graphgrade.gradebook.marks import Key, Marks, has_due_date, load_marks
from graphgrade.gradebook.people import Person, absent, match
from graphgrade.gradebook.records import Record, load_records, tests_digest
from graphgrade.repair.submission import read_submission
from graphgrade.settings import read_settings


class Status(StrEnum):
    GRADED = "graded"
    UNMARKED = "manual marking unfinished"
    ATTENTION = "needs attention"
    NOT_GRADED = "not graded"
    MISSING = "not handed in"


@dataclass
class Standing:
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
class Standings:
    assignment: Assignment
    submissions: dict[str, Standing]
    """One for each piece of work, by the student id that it is filed under."""
    students: list[Standing]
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

    def having(self, *statuses: Status) -> list[Standing]:
        return [student for student in self.students if student.status in statuses]

    def submission_of(self, student: str) -> Standing:
        """The work that is filed under an id, or that of the student's team."""
        filed = next((s.submission for s in self.students if s.name == student), "")
        if standing := self.submissions.get(student) or self.submissions.get(filed):
            return standing
        raise GraphgradeError(f"{student!r} has no submission for {self.assignment.name}.")


def load_standings(course: Course, name: str) -> Standings:
    assignment = generate(course, name)
    with open_gradebook(course) as gradebook:
        return read_standings(course, gradebook, assignment)


def read_standings(course: Course, gradebook: Gradebook, assignment: Assignment) -> Standings:
    return _Reader(course, gradebook, assignment).standings()


class _Reader:
    def __init__(self, course: Course, gradebook: Gradebook, assignment: Assignment) -> None:
        self.course = course
        self.assignment = assignment
        self.tests_digest = tests_digest(assignment, read_settings(course))
        self.collection = load_collection(course, gradebook, assignment.name)
        self.people = self.collection.people(gradebook)
        self.records = load_records(gradebook, assignment.name)
        self.marks = load_marks(gradebook, assignment.name)
        self.policy = LatePolicy(course, has_due_date=has_due_date(gradebook, assignment.name))
        self.present = set(course.students(assignment.name))

    def standings(self) -> Standings:
        ids = sorted({*self.present, *self.collection.hand_ins, *self.records})
        judged = (self.judge(student) for student in ids)
        submissions = {s.submission: s for s in judged if s.status is not Status.MISSING}
        students = self.with_teams(submissions)
        roster = [row.person for row in self.collection.roster.rows]
        missing = absent(roster or list(self.people.values()), [s.person for s in students])
        students += [Standing(person, Status.MISSING) for person in missing]
        teams = self.collection.roster.teams_of([s.person for s in submissions.values()])
        strangers = [name for name, s in submissions.items() if roster and not teams[s.person]]
        return Standings(self.assignment, submissions, students, self.collection, strangers)

    def hand_in(self, student: str) -> HandIn:
        return self.collection.hand_ins.get(student) or HandIn(Person(id=student))

    def judge(self, student: str) -> Standing:
        hand_in, marks = self.hand_in(student), self.marks[student]
        person = self.people.get(student, hand_in.person)
        standing = Standing(person, Status.NOT_GRADED, submission=student)
        folder = self.course.submitted(self.assignment.name, student)
        if all((folder / name).exists() for name in RECEIPT):  # The exchange timed this attempt.
            hand_in = replace(hand_in, source="", status=None, late_in_canvas=False)
        if student in self.collection.unfinished:
            standing.hold(["`graphgrade collect` did not finish: run it again"], blocked=True)
        elif hand_in.refused:
            standing.hold([hand_in.refused], blocked=True)
        elif not (student in self.present or student in self.records or hand_in.attempts):
            standing.status = Status.MISSING
            standing.hold(holds.doubts(hand_in))
        elif student not in self.present:
            gone = f"{self.course.relative(folder)} is gone: put it back to get a mark"
            standing.reasons = [gone]
            if gone in hand_in.accepted:
                standing.status = Status.MISSING
        elif not self.is_current(student, marks):
            changed = "the files or the tests changed after grading; " * (student in self.records)
            standing.is_waiting = True
            standing.hold(
                [f"{changed}run `graphgrade grade`", *holds.doubts(hand_in)], blocked=True
            )
        else:
            self.enter_marks(standing, self.records[student], marks)
            scores = _by_notebook(standing.marks)
            standing.hold(
                holds.doubts(
                    hand_in,
                    is_blank=self.records[student].blank,
                    lateness_counts=self.policy.could_lower(student, scores),
                )
            )
        self.enter_lateness(standing, hand_in)
        return standing

    def is_current(self, student: str, marks: Marks) -> bool:
        record = self.records.get(student)
        if record is None or record.tests_digest != self.tests_digest:
            return False
        folder = self.course.submitted(self.assignment.name, student)
        work = read_submission(folder, self.course.directory)
        if record.files_digest != work.digest():
            return False
        if record.version > 1:
            return True
        written = {
            q.key for q in self.assignment.questions if q.by_hand and q.notebook in record.tests
        }
        return migrations.was_read_whole(
            record, work.files, self.assignment, written & marks.automatic
        )

    def enter_marks(self, standing: Standing, record: Record, marks: Marks) -> None:
        questions = self.assignment.questions
        standing.record, standing.comments = record, marks.comments
        standing.marks = {q.key: marks.scores[q.key] for q in questions if q.key in marks.scores}
        if not record.attention:  # A missing notebook that the instructor accepted counts as 0.
            missing = {q.key: 0.0 for q in questions if q.notebook in record.ungraded}
            standing.marks = missing | standing.marks
        standing.reasons = [q.label for q in questions if q.key not in standing.marks and q.points]
        standing.status = Status.UNMARKED if standing.reasons else Status.GRADED
        standing.hold(record.attention)

    def enter_lateness(self, standing: Standing, hand_in: HandIn) -> None:
        seconds = seconds_late(self.marks[standing.submission].submission, hand_in)
        standing.late = seconds > 0
        scores = _by_notebook(standing.marks)
        standing.penalties = self.policy.penalties(standing.person.id, scores, seconds)

    def with_teams(self, submissions: dict[str, Standing]) -> list[Standing]:
        """Each submission's standing, once for each person whose work it is."""
        roster = self.collection.roster
        senders = [standing.person for standing in submissions.values()]
        own, teams = roster.rows_of(senders), roster.teams_of(senders)
        students: list[Standing] = []
        by_group: dict[str, list[Standing]] = defaultdict(list)
        for standing in submissions.values():
            team = teams[standing.person]
            if team and team[0].group:
                standing.group = team[0].group
                by_group[standing.group].append(standing)
                continue
            if roster.is_moodle_teams and standing.person.moodle_id and not team:
                lost = f"{standing.person.label} is no single group of the Moodle worksheet"
                standing.hold([lost], blocked=True)
                standing.person = replace(standing.person, moodle_id="")
            students.append(standing)
        members = [row.person for row in roster.rows if row.group in by_group]
        known = match(members, list(self.people.values())) if not roster.is_moodle_teams else {}
        for uploads in by_group.values():
            rows = teams[uploads[0].person]
            uploads = self.settle(uploads, submissions)
            theirs = {own[s.person]: s for s in uploads if s.person in own}
            for row in rows:
                sender = theirs.get(row)
                same = sender.person if sender else known.get(row.person, Person())
                person = replace(row.person, id=same.id or row.person.new_id).completed_by(same)
                students.append(self.for_member(sender or uploads[0], person, row))
        return students

    def settle(self, uploads: list[Standing], submissions: dict[str, Standing]) -> list[Standing]:
        """One team's uploads, held if they differ. Removing a folder withdraws that upload."""
        kept = [s for s in uploads if s.submission in self.present or s.blocked] or uploads
        for standing in uploads:
            if standing not in kept:
                del submissions[standing.submission]
        if len({s.record and s.record.files_digest for s in kept}) > 1:
            reason = (
                f"the roster's group {kept[0].group} handed in different work as "
                f"{', '.join(s.submission for s in kept)}: keep only one in submitted/, or, if "
                "this is not group work, collect with a roster that has no Group column"
            )
            for standing in kept:
                standing.hold([reason], blocked=True)
        return kept

    def for_member(self, team: Standing, person: Person, row: Row) -> Standing:
        member = replace(team, person=person)
        hand_in = self.hand_in(team.submission)
        # In Moodle, one member can have an extension.
        self.enter_lateness(member, replace(hand_in, status=row.status or hand_in.status))
        return member


def _by_notebook(marks: dict[Key, float]) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for (notebook, _), score in marks.items():
        scores[notebook] += score
    return scores
