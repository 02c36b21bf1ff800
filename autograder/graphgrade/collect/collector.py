"""Collect a download: find each file's student, and file the latest attempt under their id."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath

from nbgrader.api import Assignment, Gradebook, Student

from graphgrade.collect import attempts, layouts
from graphgrade.collect.archives import Item, Refused, open_download
from graphgrade.collect.layouts import Handout, Upload
from graphgrade.collect.ledger import Attempt, Ledger, store
from graphgrade.collect.roster import Person, absent, folder_name, match, read_roster
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.folders import digest
from graphgrade.grading.submission import TIMESTAMP, read_receipt


@dataclass
class Collection:
    """What a run did. Students go by their ids."""

    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    replaced: dict[str, Path] = field(default_factory=dict)
    """Where each earlier attempt is now."""
    older: list[str] = field(default_factory=list)
    """Students for whom a later attempt than this download's was already collected."""
    superseded: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    unplaced: list[str] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)
    """Students who match no single row of the roster."""
    missing: list[Person] = field(default_factory=list)


def collect(
    course: Course,
    assignment: str,
    download: Path,
    roster: Path | None = None,
    student: str | None = None,
) -> Collection:
    """Copy the work in `download` to `submitted/`; with `student`, all of it is that student's."""
    course.require(assignment)
    source, assignments = course.source(assignment), course.assignments()
    handout = Handout(assignment, frozenset(path.name for path in source.rglob("*")))
    with course.lock(), open_download(download) as items, course.gradebook() as gradebook:
        ledger = Ledger.load(course, assignment)
        if roster:
            ledger.roster = read_roster(roster)
        # A row that has a submission takes its LMS ids, so that no namesake can claim it later.
        owners = {row: s for s, row in match([*ledger.students.values()], ledger.roster).items()}
        ledger.roster = [row.with_lms_ids(owners.get(row, row)) for row in ledger.roster]
        uploads, unplaced = _sort(items, download, handout, student)
        sent = defaultdict(list)
        for upload in uploads:
            sent[replace(upload.sender, seconds_late=0)].append(upload)

        run = _Run(course, handout, ledger, _due_date(gradebook, assignment), is_fix=bool(student))
        run.done.unplaced = [str(item.path) for item in unplaced]
        people = _identify(list(sent), ledger.roster, list(ledger.people(gradebook).values()))
        try:
            for sender, person in people.items():
                run.file(sender, person, _only(assignment, assignments, sent[sender]))
        finally:
            ledger.save(course, assignment)
            _enrol(gradebook, list(ledger.students.values()))
        known = ledger.people(gradebook)

    ids = sorted({*course.students(assignment), *ledger.students})
    handed_in = [known.get(name, Person(id=name)) for name in ids]
    run.done.refused = ledger.refused
    run.done.late = [person.id for person in handed_in if person.seconds_late]
    if ledger.roster:
        on_roster = match(handed_in, ledger.roster)
        run.done.strangers = [person.id for person in handed_in if person not in on_roster]
        run.done.missing = absent(ledger.roster, handed_in)
    return run.done


def _sort(
    items: Sequence[Item], download: Path, handout: Handout, student: str | None
) -> tuple[list[Upload], list[Item]]:
    if not items:
        raise GraphgradeError(f"{download} holds no files.")
    if student is None and not layouts.is_one_submission(items, handout):
        uploads, unplaced = layouts.sort_uploads(items, handout)
        if not uploads:
            names = ", ".join(str(item.path) for item in unplaced[:5])
            raise GraphgradeError(
                f"No file in {download} says whose it is ({names}). Give a Canvas or Moodle "
                "download, or a folder with one folder, zip or notebook for each student."
            )
        return uploads, unplaced
    sender = Person(id=student or layouts.sender_in(download.resolve().stem, handout))
    if not sender.id:
        raise GraphgradeError(f"{download} is one student's work. Say whose with --student ID.")
    if not download.is_dir():  # The student packed it.
        items = [item for item in items if item.path.name != TIMESTAMP]
    # Naming the student is the instructor's choice of attempt, whatever the files' dates.
    now = datetime.now().timestamp()
    return [Upload(sender, i.path, now if student else i.modified, i) for i in items], []


def _identify(
    senders: Sequence[Person], roster: Sequence[Person], known: Sequence[Person]
) -> dict[Person, Person]:
    """Give each sender a student id: the one they already have, the roster's, or a new one."""
    rows = match(senders, roster)
    people = {sender: rows.get(sender, Person()).completed_by(sender) for sender in senders}
    # Once the roster has given a login, a namesake in the gradebook must not claim the work.
    clues = {s: replace(p, name="") if p.id or p.email else p for s, p in people.items()}
    clues |= {sender: sender for sender in senders if sender not in rows}
    earlier = match(list(clues.values()), known)
    for sender, person in people.items():
        number = person.canvas_id or person.moodle_id
        made_up = "-".join(filter(None, [folder_name(person.name), number]))
        login = person.id or person.email
        same = earlier.get(clues[sender], Person(id=folder_name(login) if login else made_up))
        if sender not in rows and same.name:
            person = replace(person, name=same.name)
        if sender.moodle_id and sender in rows:  # The worksheet may show an extension by now.
            same = replace(same, seconds_late=0)
        people[sender] = replace(person.completed_by(same), id=same.id)
    return people


@dataclass
class _Run:
    course: Course
    handout: Handout
    ledger: Ledger
    due: datetime | None
    is_fix: bool
    """The instructor named the student, so these files replace whatever is there."""
    done: Collection = field(default_factory=Collection)

    def file(self, sender: Person, person: Person, uploads: Sequence[Upload]) -> None:
        """Store one sender's uploads, unless the ledger has seen them or later ones."""
        key = f"{person.id}/{sender.canvas_id or sender.moodle_id}"
        order = max(upload.order for upload in uploads)
        last = None if self.is_fix else self.ledger.attempts.get(key)
        folder = self.course.submitted(self.handout.assignment, person.id)
        if last and order < last.order and folder.exists():
            self.done.older.append(person.id)
            return
        late = max(upload.sender.seconds_late for upload in uploads)
        if late or sender.canvas_id:
            person = replace(person, seconds_late=late)
        self.ledger.students[person.id] = person
        try:
            files, superseded = attempts.assemble(uploads, self.handout)
            self.done.superseded += superseded
            # Lateness is the LMS's to say, not that of a file which the student could write.
            if not sender.id or all(upload.path.name != TIMESTAMP for upload in uploads):
                files.pop(PurePosixPath(TIMESTAMP), None)
            if self.is_fix:
                files = {PurePosixPath(n): data for n, data in read_receipt(folder).items()} | files
            attempt = Attempt(order, digest({str(path): data for path, data in files.items()}))
            if last and last.digest == attempt.digest and folder.exists():
                self.done.unchanged.append(person.id)
            else:
                self._place(person.id, files, folder)
        except Refused as error:
            attempt = Attempt(order, str(error))
            if not last or last.digest != attempt.digest:
                self.ledger.refused[person.id] = str(error)
        self.ledger.attempts[key] = attempt
        if (sender.canvas_id or sender.moodle_id or person.seconds_late) and folder.exists():
            self._stamp(folder / TIMESTAMP, person.seconds_late)

    def _place(self, student: str, files: attempts.Files, folder: Path) -> None:
        earlier = store(self.course, self.handout.assignment) / "earlier" / student
        if kept := attempts.place(files, folder, earlier):
            self.done.replaced[student] = kept
        else:
            self.done.new.append(student)
        self.ledger.refused.pop(student, None)

    def _stamp(self, path: Path, seconds_late: int) -> None:
        """nbgrader's late penalties compare this file with the due date."""
        if seconds_late and self.due:
            path.write_text(f"{self.due + timedelta(seconds=seconds_late)} UTC")
        elif self.due:
            path.unlink(missing_ok=True)


def _only(assignment: str, assignments: list[str], uploads: list[Upload]) -> list[Upload]:
    """From a student's folder of several assignments, take this one."""
    if not any(upload.path.parts[0] == assignment for upload in uploads):
        return uploads
    others = set(assignments) - {assignment}
    return [upload for upload in uploads if upload.path.parts[0] not in others]


def _due_date(gradebook: Gradebook, assignment: str) -> datetime | None:
    return gradebook.db.query(Assignment.duedate).filter_by(name=assignment).scalar()


def _enrol(gradebook: Gradebook, people: Sequence[Person]) -> None:
    """Give Formgrader the names, in one transaction, keeping what the gradebook already has."""
    students = {student.id: student for student in gradebook.students}
    for person in people:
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
