"""Decides whether an attempt replaces the one that is collected, and records what it did."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from graphgrade.collect import _attempts
from graphgrade.collect._layouts import SAME_TIME, Handout, Upload
from graphgrade.collect.archives import Item, Refused
from graphgrade.course import Course
from graphgrade.files import RECEIPT, digest
from graphgrade.gradebook.collection import (
    Collection,
    HandIn,
    earlier_attempts,
)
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


class Filer:
    """Files each sender's uploads, and keeps the facts about them up to date."""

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

    def folder(self, person: Person) -> Path:
        return self.course.submitted(self.handout.assignment, person.id)

    def place(self, hand_in: HandIn, attempt: _attempts.Attempt, refusal: str) -> None:
        student = hand_in.person.id
        earlier = earlier_attempts(self.course, self.handout.assignment) / student
        hand_in.refused, hand_in.doubts, hand_in.accepted = refusal, [], []
        if refusal:
            return
        try:
            kept = _attempts.place(attempt.files, self.folder(hand_in.person), earlier)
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
