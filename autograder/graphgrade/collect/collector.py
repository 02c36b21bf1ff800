"""Collect a download: find each file's student, and file the latest attempt under their id."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from graphgrade.collect import _layouts
from graphgrade.collect._filing import Collected, Filer
from graphgrade.collect._identities import identify, refuse_foreign_worksheet
from graphgrade.collect._layouts import Names, Upload
from graphgrade.collect._roster import is_english_worksheet, read_roster
from graphgrade.collect.archives import Item, loose_file, open_download
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import RECEIPT
from graphgrade.gradebook.collection import Roster, load_collection, save_collection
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
    if course.source(assignment).resolve().is_relative_to(download.resolve()):
        raise GraphgradeError(f"{download} holds the course. Name the download, or its folder.")
    with course.lock(), open_download(download) as items, open_gradebook(course) as gradebook:
        collection = load_collection(course, gradebook, assignment)
        if roster:
            collection.roster = read_roster(roster)
        collection.claim_rows()
        present = course.students(assignment)
        known = {name: Person(id=name) for name in present} | collection.people(gradebook)
        names = _names(course, assignment, collection.roster, known)
        filer = Filer(course, names, collection, has_roster=bool(roster))
        if student and student not in present:
            student = filer.filed_under.get(student, student)
        others = {i.path for i in items if not student and _layouts.is_for_other_work(i, names)}
        ours = [item for item in items if item.path not in others]
        uploads, unplaced = _sort(ours, download, names, student)
        sent = _by_sender(uploads, assignment, course.assignments())
        if roster:
            refuse_foreign_worksheet(collection.roster, list(sent))
        identities = identify(sent, collection.roster, list(known.values()))
        if student:  # The instructor's word leaves no doubt.
            identities.people |= {s: replace(s, id=s.new_id) for s in identities.doubtful}
            identities.doubtful = {}

        # Killed half-way, a run must not leave files whose lateness nobody recorded.
        collection.unfinished += [person.id for person in identities.people.values()]
        save_collection(gradebook, assignment, collection)
        try:
            for sender, person in identities.people.items():
                (filer.fix if student else filer.file)(person, sent[sender])
                collection.unfinished = [s for s in collection.unfinished if s != person.id]
            everyone = known | {person.id: person for person in identities.people.values()}
            for item in unplaced:
                if named := everyone.get(_layouts.sender_in(item.path.stem, names)):
                    filer.doubt(named, [Upload(named, "", item.path, item)], "may be theirs")
            for sender, people in identities.doubtful.items():
                unplaced += [upload.item for upload in sent[sender]]
                for person in people:
                    filer.doubt(person, sent[sender], "may be theirs")
        finally:
            filer.note_worksheet()
            save_collection(gradebook, assignment, collection)
    filer.done.unplaced = [str(item.path) for item in unplaced]
    filer.done.for_other_work = sorted(map(str, others))
    filer.done.anonymous = any(u.source == "canvas" and not u.sender.canvas_id for u in uploads)
    return filer.done


def remember_worksheet(course: Course, assignment: str, path: Path) -> None:
    """Take in what a Moodle worksheet says, if it is in English, without a download."""
    course.require(assignment)
    if not is_english_worksheet(path):
        return
    with course.lock(), open_gradebook(course) as gradebook:
        collection = load_collection(course, gradebook, assignment)
        earlier = {row.person.moodle_id: row for row in collection.roster.rows if row.status}
        fresh = read_roster(path)
        if earlier and earlier.keys().isdisjoint(row.person.moodle_id for row in fresh.rows):
            return  # It is another assignment's, which the export will say.
        if not fresh.is_moodle_teams:  # The instructor may have added groups by hand.
            groups = collection.roster.rows_of([row.person for row in fresh.rows])
            rows = [replace(row, group=groups.get(row.person, row).group) for row in fresh.rows]
            fresh = Roster(rows, fresh.points)
        if any(fresh.teams_of([each.person for each in collection.hand_ins.values()]).values()):
            collection.roster = fresh
            collection.note_statuses()
            save_collection(gradebook, assignment, collection)


def _names(course: Course, assignment: str, roster: Roster, known: Iterable[str]) -> Names:
    listed = frozenset(row.person.new_id.casefold() for row in roster.rows)
    others = set(course.assignments()) - {assignment}
    notebooks = {path.stem for name in others for path in course.source(name).glob("*.ipynb")}
    return Names(
        assignment,
        files=frozenset(path.name for path in course.source(assignment).rglob("*")),
        other_work=frozenset(name for name in others | notebooks if not name.isdigit()),
        roster_ids=listed,
        known_ids=listed.union(map(str.casefold, known)),
    )


def _sort(
    items: Sequence[Item], download: Path, handout: Names, student: str | None
) -> tuple[list[Upload], list[Item]]:
    if not items:
        raise GraphgradeError(f"{download} holds no files for {handout.assignment}.")
    if student is None and not _layouts.is_one_submission(items, handout):
        uploads, unplaced = _layouts.sort_uploads(items, handout)
        if not uploads:
            names = ", ".join(str(item.path) for item in unplaced[:5])
            raise GraphgradeError(
                f"No file in {download} says whose it is ({names}). Give a Canvas or Moodle "
                "download, or a folder with one folder, zip or notebook for each student."
            )
        return uploads, unplaced
    if not student and download.is_file() and _layouts.CANVAS.fullmatch(download.name):
        return _layouts.sort_uploads([loose_file(download)], handout)
    sender = Person(id=student or _layouts.sender_in(download.resolve().stem, handout))
    if not sender.id:
        raise GraphgradeError(f"{download} is one student's work. Say whose with --student ID.")
    if not download.is_dir():  # The student packed it, and its own date is when it came.
        came = download.stat().st_mtime
        items = [replace(i, modified=came) for i in items if i.path.name not in RECEIPT]
    return [Upload(sender, sender.id, item.path, item) for item in items], []


def _by_sender(
    uploads: list[Upload], assignment: str, assignments: list[str]
) -> dict[Person, list[Upload]]:
    """Letter case makes no other sender. From a folder of several assignments, take this one."""
    first: dict[Person, Person] = {}
    sent = defaultdict(list)
    for upload in uploads:
        sender = upload.sender
        sent[first.setdefault(replace(sender, id=sender.id.casefold()), sender)].append(upload)
    others = set(assignments) - {assignment}
    for theirs in sent.values():
        if any(upload.path.parts[0] == assignment for upload in theirs):
            theirs[:] = [upload for upload in theirs if upload.path.parts[0] not in others]
    return sent
