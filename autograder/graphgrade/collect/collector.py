"""Collect a download: find each file's student, and file the latest attempt under their id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from graphgrade.collect import attempts, layouts
from graphgrade.collect.archives import Item, Refused, open_download
from graphgrade.collect.identities import identify, refuse_foreign_worksheet
from graphgrade.collect.layouts import SAME_TIME, Handout, Upload
from graphgrade.collect.roster import is_english_worksheet, read_roster
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import RECEIPT, digest
from graphgrade.gradebook.collection import (
    Collection,
    HandIn,
    earlier_attempts,
    load_collection,
    save_collection,
)
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.people import Person, folder_name
from graphgrade.repair.submission import read_receipt

_OLDER = "older"
ZIP_PRECISION = 2
"""A zip holds dates to this many seconds."""


@dataclass
class Collected:
    """What a run did. Students go by their ids."""

    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    replaced: dict[str, Path] = field(default_factory=dict)
    """Where each earlier attempt is now."""
    older: list[str] = field(default_factory=list)
    """Students for whom a later attempt than this download's was already collected."""
    superseded: list[str] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)
    anonymous: bool = False


def collect(
    course: Course,
    assignment: str,
    download: Path,
    roster: Path | None = None,
    student: str | None = None,
) -> Collected:
    """Copy the work in `download` to `submitted/`; with `student`, all of it is that student's."""
    course.require(assignment)
    source, assignments = course.source(assignment), course.assignments()
    handout = Handout(assignment, frozenset(path.name for path in source.rglob("*")))
    with course.lock(), open_download(download) as items, open_gradebook(course) as gradebook:
        collection = load_collection(course, gradebook, assignment)
        run = _Run(course, handout, collection, has_roster=bool(roster))
        if roster:
            collection.roster = read_roster(roster)
        collection.claim_rows()
        known = collection.people(gradebook)
        known = {name: Person(id=name) for name in course.students(assignment)} | known
        ids = {
            name.casefold() for name in [*known, *(r.person.new_id for r in collection.roster.rows)]
        }
        uploads, unplaced = _sort(items, download, handout, student, ids)
        sent = defaultdict(list)
        for upload in uploads:
            sent[upload.sender].append(upload)
        if roster:
            refuse_foreign_worksheet(collection.roster, list(sent))
        identities = identify(list(sent), collection.roster, list(known.values()))
        if student:  # The instructor's word leaves no doubt.
            identities.people |= {s: replace(s, id=s.new_id) for s in identities.doubtful}
            identities.doubtful = {}

        # Killed half-way, a run must not leave files whose lateness nobody recorded.
        collection.unfinished += [person.id for person in identities.people.values()]
        save_collection(gradebook, assignment, collection)
        try:
            for sender, person in identities.people.items():
                theirs = _only(assignment, assignments, sent[sender])
                run.fix(person, theirs) if student else run.file(person, theirs)
                collection.unfinished = [s for s in collection.unfinished if s != person.id]
            everyone = known | {person.id: person for person in identities.people.values()}
            for item in unplaced:
                if named := everyone.get(layouts.sender_in(item.path.stem, handout)):
                    run.doubt(named, [item], "may be theirs")
            for sender, person in identities.doubtful.items():
                unplaced += [upload.item for upload in sent[sender]]
                run.doubt(person, [upload.item for upload in sent[sender]], "may be theirs")
        finally:
            run.note_worksheet()
            save_collection(gradebook, assignment, collection)
    run.done.unplaced = [str(item.path) for item in unplaced]
    run.done.anonymous = any(u.source == "canvas" and not u.sender.canvas_id for u in uploads)
    return run.done


def remember_worksheet(course: Course, assignment: str, path: Path) -> None:
    """Take in what a Moodle worksheet says, if it is in English, without a download."""
    course.require(assignment)
    if not is_english_worksheet(path):
        return
    with course.lock(), open_gradebook(course) as gradebook:
        collection = load_collection(course, gradebook, assignment)
        collection.roster = read_roster(path)
        collection.note_statuses()
        save_collection(gradebook, assignment, collection)


def _sort(
    items: Sequence[Item], download: Path, handout: Handout, student: str | None, known: set[str]
) -> tuple[list[Upload], list[Item]]:
    if not items:
        raise GraphgradeError(f"{download} holds no files.")
    if student is None and not layouts.is_one_submission(items, handout, known):
        uploads, unplaced = layouts.sort_uploads(items, handout, known)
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
    if not download.is_dir():  # The student packed it, and its own date is when it came.
        came = download.stat().st_mtime
        items = [replace(i, modified=came) for i in items if i.path.name not in RECEIPT]
    return [Upload(sender, sender.id, item.path, item) for item in items], []


class _Run:
    def __init__(
        self, course: Course, handout: Handout, collection: Collection, *, has_roster: bool
    ) -> None:
        self.course = course
        self.handout = handout
        self.collection = collection
        self.has_roster = has_roster
        self.current: list[HandIn] = []
        """The hand-ins whose latest attempt is in this download."""
        self.done = Collected()

    def hand_in(self, person: Person) -> HandIn:
        hand_in = self.collection.hand_ins.setdefault(person.id, HandIn(person))
        hand_in.person = person.completed_by(hand_in.person)
        return hand_in

    def file(self, person: Person, uploads: Sequence[Upload]) -> None:
        """Store one sender's uploads, unless they or later ones are there already."""
        hand_in, source = self.hand_in(person), uploads[0].source
        attempt, refusal = self.assemble(uploads)
        sizes = repr([upload.item.size for upload in uploads])
        named = {str(path): data for path, data in attempt.files.items()}
        seen = digest({}, refusal, sizes) if refusal else digest(named)
        number = max(upload.number for upload in uploads) if source == "canvas" else 0
        date = max(upload.date for upload in uploads)
        is_there = self.folder(person).exists() or bool(hand_in.refused)
        is_same = hand_in.attempts[-1:] == [seen]

        if is_there and (objection := _objection(hand_in, source, seen, number, date)):
            if objection == _OLDER:
                self.done.older.append(person.id)
            else:
                self.doubt(person, [upload.item for upload in uploads], objection)
            return
        if not is_same and hand_in.attempts and hand_in.status:
            was = hand_in.modified if self.has_roster else None
            hand_in.modified_before = hand_in.status.modified if was is None else was
        if is_same and is_there:
            self.done.unchanged += [] if refusal else [person.id]
        else:
            hand_in.modified = None
            self.place(hand_in, attempt, refusal)
            hand_in.attempts.append(seen)
        self.done.superseded += attempt.superseded
        if source == "canvas" and (not is_same or number > hand_in.number or date >= hand_in.date):
            hand_in.late_in_canvas = any(upload.late for upload in uploads)
        hand_in.source, hand_in.number = source, number or hand_in.number
        if not is_same or source == "canvas":
            hand_in.date = max(date, hand_in.date)
        self.current.append(hand_in)

    def fix(self, person: Person, uploads: Sequence[Upload]) -> None:
        """The instructor named the student, so these files replace whatever is there."""
        hand_in = self.hand_in(person)
        attempt, refusal = self.assemble(uploads)
        receipt = {PurePosixPath(n): data for n, data in read_receipt(self.folder(person)).items()}
        attempt.files = receipt | attempt.files
        settled = [*hand_in.accepted, *hand_in.doubts]
        self.place(hand_in, attempt, refusal)
        hand_in.accepted, hand_in.replaced_work = settled, False
        hand_in.date = datetime.now().timestamp()

    def doubt(self, person: Person, items: Sequence[Item], why: str) -> None:
        newest = max(items, key=lambda item: item.modified)
        size = sum(item.size for item in items)
        doubt = f"{newest.path} ({size:,} bytes) was not collected, and {why}"
        hand_in = self.hand_in(person)
        hand_in.doubts = list(dict.fromkeys([*hand_in.doubts, doubt]))

    def assemble(self, uploads: Sequence[Upload]) -> tuple[attempts.Attempt, str]:
        try:
            attempt = attempts.assemble(uploads, self.handout)
        except Refused as error:
            return attempts.Attempt(), str(error)
        # Lateness is not for a file to say that the student could have written.
        arranged = {upload.path.name for upload in uploads if upload.sender.id}
        for name in set(RECEIPT) - arranged:
            attempt.files.pop(PurePosixPath(name), None)
        return attempt, ""

    def folder(self, person: Person) -> Path:
        return self.course.submitted(self.handout.assignment, person.id)

    def place(self, hand_in: HandIn, attempt: attempts.Attempt, refusal: str) -> None:
        student = hand_in.person.id
        earlier = earlier_attempts(self.course, self.handout.assignment) / student
        hand_in.refused, hand_in.doubts, hand_in.accepted = refusal, [], []
        if refusal:
            return
        try:
            kept = attempts.place(attempt.files, self.folder(hand_in.person), earlier)
        except Refused as error:
            hand_in.refused = str(error)
            return
        hand_in.replaced_work = bool(kept or attempt.superseded)
        if kept:
            self.done.replaced[student] = kept
        else:
            self.done.new.append(student)

    def note_worksheet(self) -> None:
        self.collection.note_statuses()
        for hand_in in self.current if self.has_roster else ():
            if hand_in.status and hand_in.status.modified != hand_in.modified_before:
                hand_in.modified = hand_in.status.modified


def _objection(hand_in: HandIn, source: str, seen: str, number: int, date: float) -> str | None:
    """Why an attempt does not take the place of the one that is collected, if it does not."""
    ours, theirs = source.casefold(), hand_in.source.casefold()
    if theirs and ours != theirs and folder_name(ours) == folder_name(theirs):
        return f"may be from someone other than {hand_in.source!r}"
    if number > hand_in.number > 0:
        return None
    is_same, is_behind = hand_in.attempts[-1:] == [seen], 0 < number < hand_in.number
    if is_same:
        return _OLDER if is_behind else None
    unclear = "it is not clear whether it is later than the attempt that was"
    if is_behind or seen in hand_in.attempts:
        return unclear if date > hand_in.date + SAME_TIME and hand_in.date else _OLDER
    return unclear if date < hand_in.date - ZIP_PRECISION else None


def _only(assignment: str, assignments: list[str], uploads: list[Upload]) -> list[Upload]:
    """From a student's folder of several assignments, take this one."""
    if not any(upload.path.parts[0] == assignment for upload in uploads):
        return uploads
    others = set(assignments) - {assignment}
    return [upload for upload in uploads if upload.path.parts[0] not in others]
