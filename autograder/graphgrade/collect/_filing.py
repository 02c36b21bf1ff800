"""Decides whether an attempt replaces the one that is collected, and records what it did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from graphgrade.collect import _attempts
from graphgrade.collect._layouts import SAME_TIME, Names, Upload
from graphgrade.collect.archives import Refused
from graphgrade.course import Course
from graphgrade.files import RECEIPT, digest
from graphgrade.gradebook.collection import Collection, HandIn, earlier_attempts
from graphgrade.gradebook.people import Person, folder_name
from graphgrade.repair.submission import read_receipt, read_submission

_OLDER = "older"
_UNCLEAR = "it is not clear whether it is later than the attempt that was"
LMS = ("canvas", "moodle")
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
    for_other_work: list[str] = field(default_factory=list)
    anonymous: bool = False


class Filer:
    """Files each sender's uploads, and keeps the facts about them up to date."""

    def __init__(
        self, course: Course, handout: Names, collection: Collection, *, has_roster: bool
    ) -> None:
        self.course = course
        self.handout = handout
        self.collection = collection
        self.has_roster = has_roster
        self.current: list[HandIn] = []
        """The hand-ins whose latest attempt is in this download."""
        self.done = Collected()
        self.filed_under = collection.filed_under(course.students(handout.assignment))

    def hand_in(self, person: Person) -> HandIn:
        hand_in = self.collection.hand_ins.setdefault(person.id, HandIn(person))
        hand_in.person = person.completed_by(hand_in.person)
        return hand_in

    def file(self, person: Person, uploads: Sequence[Upload]) -> None:
        """Store one sender's uploads, unless they or later ones are there already."""
        hand_in = self.hand_in(person)
        attempt, refusal = self.assemble(uploads)
        sent = _Sent(uploads, attempt, refusal)
        is_same = hand_in.attempts[-1:] == [sent.digest]
        # A folder that was deleted in favour of a teammate's stays deleted.
        is_there = self.folder(person).exists() or hand_in.refused or person.id in self.filed_under
        if is_there and (objection := self.objection(hand_in, sent)):
            if objection == _OLDER or sent.contents in hand_in.settled:
                self.done.older.append(person.id)
            else:
                self.doubt(person, uploads, objection)
            return
        if not is_same and hand_in.attempts and hand_in.status:
            hand_in.version_before = self.has_roster and hand_in.modified or hand_in.status.version
        if is_same and is_there:
            self.done.unchanged += [] if refusal else [person.id]
        else:
            self.place(hand_in, sent)
            hand_in.attempts.append(sent.digest)
            hand_in.modified, hand_in.copy = "", sent.copy
        self.done.superseded += attempt.superseded
        if sent.source == "canvas" and (
            not is_same or sent.number > hand_in.number or sent.date >= hand_in.date
        ):
            hand_in.late_in_canvas = any(upload.late for upload in uploads)
        if not is_same or sent.number:
            hand_in.date = max(sent.date, hand_in.date)
        hand_in.source, hand_in.number = sent.source, sent.number or hand_in.number
        self.current.append(hand_in)

    def objection(self, hand_in: HandIn, sent: "_Sent") -> str | None:
        """Why an attempt does not take the place of the one that is collected, if it does not."""
        ours, theirs = sent.source.casefold(), hand_in.source.casefold()
        if theirs and ours != theirs and folder_name(ours) == folder_name(theirs):
            return f"may be from someone other than {hand_in.source!r}"
        is_behind = 0 < sent.number < hand_in.number
        if hand_in.attempts[-1:] == [sent.digest]:
            return _OLDER if is_behind else None
        there = read_submission(self.folder(hand_in.person), self.course.directory)
        if not hand_in.refused and (not there.files or _contents(there.files) == sent.contents):
            return None
        by_exchange = there.timestamp if there.files.keys() >= set(RECEIPT) else None
        date = max(hand_in.date, by_exchange.replace(tzinfo=UTC).timestamp() if by_exchange else 0)
        is_later = bool(date) and sent.date > date + SAME_TIME
        if ours in LMS and (ours != theirs or by_exchange) and not sent.is_repeat(hand_in):
            return _UNCLEAR  # An LMS's file date is only the time of the download.
        if sent.number > hand_in.number > 0:
            return None
        if is_behind or sent.is_repeat(hand_in):
            return _UNCLEAR if is_later else _OLDER
        is_earlier = sent.date < date - ZIP_PRECISION or sent.copy < hand_in.copy and not is_later
        return _UNCLEAR if is_earlier else None

    def fix(self, person: Person, uploads: Sequence[Upload]) -> None:
        """The instructor named the student, so these files replace whatever is there."""
        hand_in = self.hand_in(person)
        sent = _Sent(uploads, *self.assemble(uploads))
        receipt = {PurePosixPath(n): data for n, data in read_receipt(self.folder(person)).items()}
        sent.attempt.files = receipt | sent.attempt.files
        accepted = hand_in.accepted
        hand_in.settle_doubts()
        self.place(hand_in, sent)
        hand_in.accepted, hand_in.replaced_work = accepted, False
        hand_in.date = datetime.now().timestamp()

    def doubt(self, person: Person, uploads: Sequence[Upload], why: str) -> None:
        hand_in, contents = self.hand_in(person), _Sent(uploads, *self.assemble(uploads)).contents
        newest = max(uploads, key=lambda upload: upload.date).item.path
        if contents not in {*hand_in.settled, self.contents_of(person)}:
            hand_in.doubts[contents] = f"{newest} was not collected, and {why}"

    def assemble(self, uploads: Sequence[Upload]) -> tuple[_attempts.Attempt, str]:
        try:
            attempt = _attempts.assemble(uploads, self.handout)
        except Refused as error:
            return _attempts.Attempt(), str(error)
        # Lateness is not for a file to say that the student could have written.
        arranged = {upload.path.name for upload in uploads if upload.sender.id}
        for name in set(RECEIPT) - arranged:
            attempt.files.pop(PurePosixPath(name), None)
        return attempt, ""

    def contents_of(self, person: Person) -> str:
        return _contents(read_submission(self.folder(person), self.course.directory).files)

    def folder(self, person: Person) -> Path:
        return self.course.submitted(self.handout.assignment, person.id)

    def place(self, hand_in: HandIn, sent: "_Sent") -> None:
        student = hand_in.person.id
        earlier = earlier_attempts(self.course, self.handout.assignment) / student
        hand_in.refused, hand_in.doubts, hand_in.accepted = sent.refusal, {}, []
        if sent.refusal:
            return
        for other in self.collection.hand_ins.values():  # It is now known whose these files are.
            other.doubts.pop(sent.contents, None)
        try:
            kept = _attempts.place(sent.attempt.files, self.folder(hand_in.person), earlier)
        except Refused as error:
            hand_in.refused = str(error)
            return
        hand_in.replaced_work = bool(kept or sent.attempt.superseded)
        if kept:
            self.done.replaced[student] = kept
        else:
            self.done.new.append(student)

    def note_worksheet(self) -> None:
        self.collection.note_statuses()
        for hand_in in self.current if self.has_roster else ():
            if hand_in.status and hand_in.status.version != hand_in.version_before:
                hand_in.modified = hand_in.status.modified


class _Sent:
    """One sender's uploads in one download, as what they come to together."""

    def __init__(self, uploads: Sequence[Upload], attempt: _attempts.Attempt, refusal: str) -> None:
        self.attempt, self.refusal, self.source = attempt, refusal, uploads[0].source
        work = [upload for upload in uploads if upload.is_work] or uploads
        self.date, self.copy = max(u.date for u in work), max(u.copy for u in work)
        self.number = max(upload.number for upload in uploads)
        named = {str(path): data for path, data in attempt.files.items()}
        failed = refusal and digest({}, refusal, repr([upload.item.size for upload in uploads]))
        self.digest, self.contents = failed or digest(named), failed or _contents(named)

    def is_repeat(self, hand_in: HandIn) -> bool:
        return self.digest in hand_in.attempts


def _contents(files: Mapping[str, bytes]) -> str:
    """A digest that is the same whatever the files are called."""
    return digest({}, *sorted(digest({"": files[name]}) for name in files if name not in RECEIPT))
