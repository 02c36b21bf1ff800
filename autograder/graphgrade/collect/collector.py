"""Collect a download: find each file's student, and file the latest attempt under their id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from graphgrade.collect import _layouts
from graphgrade.collect._filing import Collected, Filer
from graphgrade.collect._identities import identify, refuse_foreign_worksheet
from graphgrade.collect._layouts import Handout, Upload
from graphgrade.collect._roster import is_english_worksheet, read_roster
from graphgrade.collect.archives import Item, open_download
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import RECEIPT
from graphgrade.gradebook.collection import (
    load_collection,
    save_collection,
)
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.people import Person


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
        filer = Filer(course, handout, collection, has_roster=bool(roster))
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
                filer.fix(person, theirs) if student else filer.file(person, theirs)
                collection.unfinished = [s for s in collection.unfinished if s != person.id]
            everyone = known | {person.id: person for person in identities.people.values()}
            for item in unplaced:
                if named := everyone.get(_layouts.sender_in(item.path.stem, handout)):
                    filer.doubt(named, [item], "may be theirs")
            for sender, person in identities.doubtful.items():
                unplaced += [upload.item for upload in sent[sender]]
                filer.doubt(person, [upload.item for upload in sent[sender]], "may be theirs")
        finally:
            filer.note_worksheet()
            save_collection(gradebook, assignment, collection)
    filer.done.unplaced = [str(item.path) for item in unplaced]
    filer.done.anonymous = any(u.source == "canvas" and not u.sender.canvas_id for u in uploads)
    return filer.done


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
    if student is None and not _layouts.is_one_submission(items, handout, known):
        uploads, unplaced = _layouts.sort_uploads(items, handout, known)
        if not uploads:
            names = ", ".join(str(item.path) for item in unplaced[:5])
            raise GraphgradeError(
                f"No file in {download} says whose it is ({names}). Give a Canvas or Moodle "
                "download, or a folder with one folder, zip or notebook for each student."
            )
        return uploads, unplaced
    sender = Person(id=student or _layouts.sender_in(download.resolve().stem, handout))
    if not sender.id:
        raise GraphgradeError(f"{download} is one student's work. Say whose with --student ID.")
    if not download.is_dir():  # The student packed it, and its own date is when it came.
        came = download.stat().st_mtime
        items = [replace(i, modified=came) for i in items if i.path.name not in RECEIPT]
    return [Upload(sender, sender.id, item.path, item) for item in items], []


def _only(assignment: str, assignments: list[str], uploads: list[Upload]) -> list[Upload]:
    """From a student's folder of several assignments, take this one."""
    if not any(upload.path.parts[0] == assignment for upload in uploads):
        return uploads
    others = set(assignments) - {assignment}
    return [upload for upload in uploads if upload.path.parts[0] not in others]
