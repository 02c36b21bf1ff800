"""The one rule for a final mark, applied to the gradebook's facts. Every command reads it."""

from collections import defaultdict
from dataclasses import replace

from nbgrader.api import Gradebook

from graphgrade.assignment.generate import Assignment, generate
from graphgrade.course import Course
from graphgrade.files import RECEIPT
from graphgrade.gradebook import _migrations, holds
from graphgrade.gradebook._lateness import LatePolicy, seconds_late
from graphgrade.gradebook.collection import HandIn, load_collection
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.marks import Key, Marks, has_due_date, load_marks
from graphgrade.gradebook.people import Person, absent, match
from graphgrade.gradebook.records import Record, load_records, tests_digest
from graphgrade.gradebook.results import ClassResults, Status, StudentResult
from graphgrade.repair.submission import read_submission
from graphgrade.settings import read_settings


def load_results(course: Course, name: str) -> ClassResults:
    assignment = generate(course, name)
    with open_gradebook(course) as gradebook:
        return read_results(course, gradebook, assignment)


def read_results(course: Course, gradebook: Gradebook, assignment: Assignment) -> ClassResults:
    return _Reader(course, gradebook, assignment).results()


class _Reader:
    def __init__(self, course: Course, gradebook: Gradebook, assignment: Assignment) -> None:
        self.course = course
        self.assignment = assignment
        self.tests_digest = tests_digest(course.root, assignment, read_settings(course))
        self.collection = load_collection(course, gradebook, assignment.name)
        self.people = self.collection.people(gradebook)
        self.records = load_records(gradebook, assignment.name)
        self.marks = load_marks(gradebook, assignment.name)
        self.policy = LatePolicy(course, has_due_date=has_due_date(gradebook, assignment.name))
        self.present = set(course.students(assignment.name))

    def results(self) -> ClassResults:
        ids = sorted({*self.present, *self.collection.hand_ins, *self.records})
        judged = (self.judge(student) for student in ids)
        submissions = {s.submission: s for s in judged if s.status is not Status.MISSING}
        students = self.with_teams(submissions)
        roster = [row.person for row in self.collection.roster.rows]
        missing = absent(roster or list(self.people.values()), [s.person for s in students])
        submitted = {
            r.person for r in self.collection.roster.rows if r.status and r.status.is_submitted
        }
        uncollected = ["Moodle has a submission: collect a fresh download"]
        students += [
            StudentResult(p, Status.MISSING, uncollected * (p in submitted)) for p in missing
        ]
        teams = self.collection.roster.teams_of([s.person for s in submissions.values()])
        strangers = [name for name, s in submissions.items() if roster and not teams[s.person]]
        return ClassResults(self.assignment, submissions, students, self.collection, strangers)

    def hand_in(self, student: str) -> HandIn:
        return self.collection.hand_ins.get(student) or HandIn(Person(id=student))

    def judge(self, student: str) -> StudentResult:
        hand_in, marks = self.hand_in(student), self.marks[student]
        person = self.people.get(student, hand_in.person)
        result = StudentResult(person, Status.NOT_GRADED, submission=student)
        folder = self.course.submitted(self.assignment.name, student)
        if all((folder / name).exists() for name in RECEIPT):  # The exchange timed this attempt.
            hand_in = replace(hand_in, source="", status=None, late_in_canvas=False)
        if student in self.collection.unfinished:
            result.hold(["`graphgrade collect` did not finish: run it again"], blocked=True)
        elif hand_in.refused:
            result.hold([hand_in.refused], blocked=True)
        elif not (student in self.present or student in self.records or hand_in.attempts):
            result.status = Status.MISSING
            result.hold(holds.doubts(hand_in))
        elif student not in self.present:
            gone = f"{self.course.relative(folder)} is gone: put it back to get a mark"
            result.reasons = [gone]
            if gone in hand_in.accepted:
                result.status = Status.MISSING
        elif not self.is_current(student, marks):
            changed = "the files or the tests changed after grading; " * (student in self.records)
            result.is_waiting = True
            result.hold([f"{changed}run `graphgrade grade`", *holds.doubts(hand_in)], blocked=True)
        else:
            self.enter_marks(result, self.records[student], marks)
            scores = _by_notebook(result.marks)
            result.hold(
                holds.doubts(
                    hand_in,
                    is_blank=self.records[student].blank,
                    lateness_counts=self.policy.could_lower(student, scores),
                )
            )
        self.enter_lateness(result, hand_in)
        return result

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
        return _migrations.was_read_whole(
            record, work.files, self.assignment, written & marks.automatic
        )

    def enter_marks(self, result: StudentResult, record: Record, marks: Marks) -> None:
        questions = self.assignment.questions
        result.record, result.comments = record, marks.comments
        result.marks = {q.key: marks.scores[q.key] for q in questions if q.key in marks.scores}
        if not record.attention:  # A missing notebook that the instructor accepted counts as 0.
            missing = {q.key: 0.0 for q in questions if q.notebook in record.ungraded}
            result.marks = missing | result.marks
        result.reasons = [q.label for q in questions if q.key not in result.marks and q.points]
        result.status = Status.UNMARKED if result.reasons else Status.GRADED
        result.hold(record.attention)

    def enter_lateness(self, result: StudentResult, hand_in: HandIn) -> None:
        seconds = seconds_late(self.marks[result.submission].submission, hand_in)
        result.late = seconds > 0
        scores = _by_notebook(result.marks)
        result.penalties = self.policy.penalties(result.person.id, scores, seconds)

    def with_teams(self, submissions: dict[str, StudentResult]) -> list[StudentResult]:
        """Each submission's result, once for each person whose work it is."""
        roster = self.collection.roster
        senders = [result.person for result in submissions.values()]
        own, teams = roster.rows_of(senders), roster.teams_of(senders)
        students: list[StudentResult] = []
        by_group: dict[str, list[StudentResult]] = defaultdict(list)
        for result in submissions.values():
            team = teams[result.person]
            if team and team[0].group:
                result.group = team[0].group
                by_group[result.group].append(result)
                continue
            if roster.is_moodle_teams and result.person.moodle_id and not team:
                lost = f"{result.person.label} is no single group of the Moodle worksheet"
                result.hold([lost], blocked=True)
                result.person = replace(result.person, moodle_id="")
            students.append(result)
        members = [row.person for row in roster.rows if row.group in by_group]
        known = match(members, list(self.people.values())) if not roster.is_moodle_teams else {}
        for uploads in by_group.values():
            rows = teams[uploads[0].person]
            theirs = {own[s.person]: s.person for s in uploads if s.person in own}
            work = self.one_upload(uploads, submissions)
            for row in rows:
                same = theirs.get(row) or known.get(row.person, Person())
                person = replace(row.person, id=same.id or row.person.new_id).completed_by(same)
                students.append(member := replace(work, person=person))
                if row.status and row.status.is_submitted:  # One member can have an extension.
                    self.enter_lateness(member, HandIn(person, status=row.status))
        return students

    def one_upload(
        self, uploads: list[StudentResult], submissions: dict[str, StudentResult]
    ) -> StudentResult:
        """The upload that counts for a team, held if another differs or may be later.

        Removing a folder withdraws that upload.
        """
        kept = [s for s in uploads if s.submission in self.present or s.blocked] or uploads
        chosen = max(kept, key=lambda s: (len(s.marks), not s.late))
        for other in (s for s in uploads if s is not chosen):
            if other not in kept:
                del submissions[other.submission]
                chosen.hold(list(self.hand_in(other.submission).doubts.values()))
            elif other.is_waiting or other.blocked:
                chosen.hold([f"{other.submission}: {why}" for why in other.reasons], blocked=True)
        if any(_differ(chosen, other) for other in kept):
            reason = (
                f"the roster's group {chosen.group} has different work or marks under "
                f"{', '.join(s.submission for s in kept)}: keep only one in submitted/, or, if "
                "this is not group work, collect with a roster that has no Group column"
            )
            for result in kept:
                result.hold([reason], blocked=True)
        return chosen


def _differ(one: StudentResult, other: StudentResult) -> bool:
    if not one.record or not other.record:
        return False
    same_marks = all(one.marks.get(key, mark) == mark for key, mark in other.marks.items())
    same_problems = one.record.problems == other.record.problems
    return not (same_marks and same_problems and one.record.answers == other.record.answers)


def _by_notebook(marks: dict[Key, float]) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    for (notebook, _), score in marks.items():
        scores[notebook] += score
    return scores
