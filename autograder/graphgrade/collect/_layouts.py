"""Whose file is this? Canvas, Moodle and plain folders each say it in the file's path."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from graphgrade.collect.archives import Item
from graphgrade.gradebook.people import Person

CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>.*?)_)(?P<late>LATE_)?"
    r"(?:anon_(?P<anonymous>[^_]+)|(?P<user>\d+))_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
    re.IGNORECASE,
)
MOODLE = re.compile(
    # Moodle's default group has no number.
    r"(?:.*/)?(?P<name>[^/]*?)(?:_(?P<participant>\d+))?_assignsubmission_[a-z]+"
    r"(?:_?/|_)(?P<file>.+)"
)
COPY_NUMBER = re.compile(r"(?: ?\((\d{1,2})\)|[ _-]+(?:v|version ?)(\d{1,2}))$", re.IGNORECASE)
CANVAS_COPY_NUMBER = re.compile(r"(?<=.)-(\d+)$")
REVISED = "final|new|fixed|updated|corrected|resubmission|copy[0-9]*"
SAME_TIME = 60
"""Seconds within which file dates say nothing, since copying a folder gives such dates."""


@dataclass(frozen=True)
class Names:
    """What a file's name may be made of. The ids are in lower case."""

    assignment: str
    files: frozenset[str]
    """The names of the files that students were given."""
    other_work: frozenset[str]
    """The course's other assignments and their notebooks."""
    roster_ids: frozenset[str]
    known_ids: frozenset[str]
    """The roster's and the gradebook's."""

    @property
    def notebooks(self) -> list[str]:
        return [name.removesuffix(".ipynb") for name in self.files if name.endswith(".ipynb")]


@dataclass(frozen=True)
class Upload:
    """A file with its sender, its place in the submission, and its rank among their uploads."""

    sender: Person
    source: str
    """`canvas`, `moodle`, or for any other download the sender's name as it is written."""
    path: PurePosixPath
    item: Item
    copy: int = 0
    """The number that a browser, Canvas or the student put in its name."""
    number: int = 0
    """Canvas's number for the upload."""
    late: bool = False

    @property
    def date(self) -> float:
        return self.item.modified

    @property
    def is_work(self) -> bool:
        return _is_work(self.path)

    @property
    def version_of(self) -> PurePosixPath:
        """The name that all the versions of one upload share."""
        suffix = CANVAS_COPY_NUMBER if self.source == "canvas" else COPY_NUMBER
        return self.path.with_name((suffix.sub("", self.path.stem) + self.path.suffix).casefold())

    def is_after(self, other: "Upload") -> bool:
        """Whether the copy number or the date says so, and nothing says otherwise."""
        ahead = self.copy - other.copy if self.version_of == other.version_of else 0
        if self.source == "canvas":  # A download holds one attempt, uploaded in any order.
            return ahead > 0 and self.number > other.number
        gap = self.date - other.date
        return ahead > 0 and gap > -SAME_TIME or ahead == 0 and gap > SAME_TIME


def sort_uploads(items: Sequence[Item], handout: Names) -> tuple[list[Upload], list[Item]]:
    """Give each file to its sender; also return the files that name nobody."""
    depth = int(_has_wrapper(items, handout))
    found = [_from_an_lms(item, handout) for item in items]
    # One student's `run_1_2_plots.ipynb` does not make a plain folder an LMS's download.
    work = [upload for item, upload in zip(items, found, strict=True) if _is_work(item.path)]
    if (work or found).count(None) > len(work or found) / 2:
        found = [
            upload if upload and _is_surely_an_lms(upload, depth) else _plain(item, depth, handout)
            for item, upload in zip(items, found, strict=True)
        ]
        # A loose file of another kind, such as `s01.py`, goes to a student but makes no new one.
        senders = [u.sender.new_id for u in found if u and _makes_a_student(u.item, depth)]
        ids = {*handout.known_ids, *map(str.casefold, senders)}
        found = [u if u and u.sender.new_id.casefold() in ids else None for u in found]
    unplaced = [item for item, upload in zip(items, found, strict=True) if upload is None]
    return [upload for upload in found if upload], unplaced


def _from_an_lms(item: Item, handout: Names) -> Upload | None:
    return _moodle(item) or _canvas(item, handout)


def _is_surely_an_lms(upload: Upload, depth: int) -> bool:
    is_loose = len(upload.item.path.parts) == depth + 1
    return upload.source == "moodle" or is_loose and _is_work(upload.item.path)


def _makes_a_student(item: Item, depth: int) -> bool:
    return len(item.path.parts) > depth + 1 or item.is_link or _is_work(item.path)


def is_one_submission(items: Sequence[Item], handout: Names) -> bool:
    """Tell a student's own zip or folder from a class's, which may have a stray handout."""
    work = [item for item in items if _is_work(item.path)]
    if {str(item.path.parent) for item in work} not in ({"."}, {handout.assignment}):
        return False
    names = [item.path for item in work]
    is_nameless = not all(sender_in(path.stem, handout) for path in names)
    from_an_lms = any(_from_an_lms(item, handout) for item in work)
    return is_nameless and not from_an_lms and not _name_students(names, handout)


def _name_students(names: Sequence[PurePosixPath], handout: Names) -> bool:
    """Whether these files or folders are several students', and not one's `scratch.ipynb`."""
    senders = {
        path: sender_in(path.stem, handout, is_notebook=path.suffix == ".ipynb") for path in names
    }
    clear = {who for path, who in senders.items() if path.suffix != ".ipynb" or who != path.stem}
    return len(clear - {""}) > 1 or any(
        who.casefold() in handout.known_ids for who in senders.values()
    )


def sender_in(name: str, handout: Names, *, is_notebook: bool = True) -> str:
    """`student-01_colab1 (2)` and `student-01_colab1_v2` were sent by `student-01`."""
    if name.casefold() in handout.roster_ids:
        return name
    # With a notebook called `1`, the folder `team-1` is still a team's.
    given = [n for n in handout.notebooks if is_notebook or not n.isdigit()]
    given_name = _any_of([*given, handout.assignment], then=rf"(?:[ _.-]+(?:{REVISED}))?")
    return given_name.sub("", COPY_NUMBER.sub("", name)).strip(" _-.")


def is_for_other_work(item: Item, handout: Names) -> bool:
    """Whether a loose file, such as `s01_ps2.zip`, names another assignment and not this one."""
    stem, ours = item.path.stem, [handout.assignment, *handout.notebooks]
    if len(item.path.parts) > 1 or _from_an_lms(item, handout) or _any_of(ours).search(stem):
        return False
    return bool(handout.other_work and _any_of(handout.other_work).search(stem))


def _any_of(words: Iterable[str], then: str = "") -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, words))}){then}(?![^\W_])", re.I)


def _copy_number(stem: str, suffix: re.Pattern[str] = COPY_NUMBER) -> int:
    found = suffix.search(stem)
    return int(next(filter(None, found.groups()))) if found else 0


def _moodle(item: Item) -> Upload | None:
    named = MOODLE.fullmatch(str(item.path))
    if not named or ".." in PurePosixPath(named["file"]).parts:
        return None
    sender = Person(name=named["name"], moodle_id=named["participant"] or "0")
    path = PurePosixPath(named["file"])
    return Upload(sender, "moodle", path, item, _copy_number(path.stem))


def _canvas(item: Item, handout: Names) -> Upload | None:
    named = CANVAS.fullmatch(item.path.name)
    if not named or len(item.path.parts) > 2 or named["file"] in (".", ".."):
        return None
    if named["attachment"] in handout.roster_ids:  # `CS_224_20231111_hw1.ipynb` only looks alike.
        return None
    sender = Person(
        name=f"anon-{named['anonymous']}" if named["anonymous"] else named["name"] or "",
        canvas_id=named["user"] or "",
    )
    path = PurePosixPath(named["file"] or named["entry"])
    copy = 0 if path.name in handout.files else _copy_number(path.stem, CANVAS_COPY_NUMBER)
    # Canvas's `-1` comes off, unless it may be the student's own, as in `data-1.csv`.
    if copy and (before_resubmission(path).name in handout.files or path.suffix == ".py"):
        path = before_resubmission(path)
    number = int(named["attachment"] or 0)
    return Upload(sender, "canvas", path, item, copy, number, bool(named["late"]))


def before_resubmission(path: PurePosixPath) -> PurePosixPath:
    return path.with_name(CANVAS_COPY_NUMBER.sub("", path.stem) + path.suffix)


def _plain(item: Item, depth: int, handout: Names) -> Upload | None:
    top, *inside = item.path.parts[depth:]
    if inside or item.is_link and not _is_work(item.path):
        stem, path = top, PurePosixPath(*inside or [top])
        number = _copy_number(stem) or _copy_number(path.stem)
    else:
        stem = item.path.stem.removesuffix(".tar").removesuffix(".ipynb")
        named = [name for name in handout.notebooks if name in stem and top.endswith(".ipynb")]
        name = max(named, key=len, default=COPY_NUMBER.sub("", stem).lower())
        path, number = PurePosixPath(name + top.removeprefix(stem)), _copy_number(stem)
    sender = sender_in(stem, handout, is_notebook=".ipynb" in top)
    return Upload(Person(id=sender), sender, path, item, number) if sender else None


def _has_wrapper(items: Sequence[Item], handout: Names) -> bool:
    """Whether everything is inside one folder, like `submissions/`, that is not a student's."""
    top, *others = {item.path.parts[0] for item in items}
    if (
        others
        or top.casefold() in handout.known_ids
        or any(len(item.path.parts) == 1 for item in items)
    ):
        return False
    children = list({PurePosixPath(item.path.parts[1]) for item in items if _is_work(item.path)})
    senders = {sender_in(child.stem, handout) for child in children}
    all_named = len(senders) > 1 and "" not in senders
    return top == handout.assignment or all_named or _name_students(children, handout)


def _is_work(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".ipynb", ".zip")
