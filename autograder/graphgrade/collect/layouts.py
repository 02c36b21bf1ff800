"""Whose file is this? Canvas, Moodle and plain folders each say it in the file's path."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from graphgrade.collect.archives import Item
from graphgrade.collect.roster import Person

CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>.*?)_)(?P<late>LATE_)?"
    r"(?:anon_(?P<anonymous>[^_]+)|(?P<user>\d+))_"
    r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))",
    re.IGNORECASE,
)
MOODLE = re.compile(
    r"(?:.*/)?(?P<name>[^/]*)_(?P<participant>\d+)_assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
BROWSER_COPY = re.compile(r" ?\((\d+)\)$")


@dataclass(frozen=True)
class Handout:
    """The names that the students were given."""

    assignment: str
    files: frozenset[str]

    @property
    def notebooks(self) -> list[str]:
        return [name.removesuffix(".ipynb") for name in self.files if name.endswith(".ipynb")]


@dataclass(frozen=True)
class Upload:
    """A file with its sender, its place in the submission, and its rank among attempts."""

    sender: Person
    path: PurePosixPath
    order: float
    item: Item


def sort_uploads(items: Sequence[Item], handout: Handout) -> tuple[list[Upload], list[Item]]:
    """Give each file to its sender; also return the files that name nobody."""
    found = [_moodle(item) or _canvas(item, handout) for item in items]
    # One student's `run_1_2_plots.ipynb` does not make a plain folder an LMS's download.
    work = [upload for item, upload in zip(items, found, strict=True) if _is_work(item.path)]
    if (work or found).count(None) > len(work or found) / 2:
        depth = int(_has_wrapper(items, handout))
        found = [_plain(item, depth, handout) for item in items]
    unplaced = [item for item, upload in zip(items, found, strict=True) if upload is None]
    return [upload for upload in found if upload], unplaced


def is_one_submission(items: Sequence[Item], handout: Handout) -> bool:
    """Tell a student's own zip or folder from a class's."""
    work = [item.path for item in items if _is_work(item.path)]
    return {str(path.parent) for path in work} in ({"."}, {handout.assignment}) and any(
        path.suffix == ".ipynb" and not sender_in(path.stem, handout) for path in work
    )


def sender_in(stem: str, handout: Handout) -> str:
    """`student-01_colab1 (2)` was sent by `student-01`."""
    given = "|".join(map(re.escape, [*handout.notebooks, handout.assignment]))
    stem = BROWSER_COPY.sub("", stem)
    return re.sub(rf"(?<![^\W_])(?:{given})(?![^\W_])", "", stem, flags=re.I).strip(" _-.")


def _moodle(item: Item) -> Upload | None:
    named = MOODLE.fullmatch(str(item.path))
    if not named or ".." in PurePosixPath(named["file"]).parts:
        return None
    sender = Person(name=named["name"], moodle_id=named["participant"])
    return Upload(sender, PurePosixPath(named["file"]), item.modified, item)


def _canvas(item: Item, handout: Handout) -> Upload | None:
    named = CANVAS.fullmatch(item.path.name)
    if not named or len(item.path.parts) > 2 or named["file"] in (".", ".."):
        return None
    sender = Person(
        name=f"anon-{named['anonymous']}" if named["anonymous"] else named["name"] or "",
        canvas_id=named["user"] or "",
        # Canvas says that work is late, but not by how much.
        seconds_late=1 if named["late"] else 0,
    )
    path = _before_resubmission(PurePosixPath(named["file"] or named["entry"]), handout)
    return Upload(sender, path, int(named["attachment"] or 0), item)


def _before_resubmission(path: PurePosixPath, handout: Handout) -> PurePosixPath:
    """Undo Canvas's `-1`, unless it may be the student's own, as in `data-1.csv`."""
    original = path.with_name(re.sub(r"(?<=.)-\d+(?=\.\w+$)", "", path.name))
    renamed = original.name in handout.files or path.suffix == ".py"
    return original if renamed and path.name not in handout.files else path


def _plain(item: Item, depth: int, handout: Handout) -> Upload | None:
    top, *inside = item.path.parts[depth:]
    if inside or item.is_link and not _is_work(item.path):
        stem, path = top, PurePosixPath(*inside or [top])
    elif _is_work(item.path):
        stem = item.path.stem
        path = PurePosixPath(BROWSER_COPY.sub("", stem) + item.path.suffix)
    else:
        return None
    copy = BROWSER_COPY.search(stem)
    # A copy's number breaks a tie between files saved in the same second.
    order = item.modified + (int(copy[1]) / 1e3 if copy else 0)
    upload = Upload(Person(id=sender_in(stem, handout)), path, order, item)
    if not inside and path.suffix == ".ipynb":
        named = [name for name in handout.notebooks if name in stem]
        upload = replace(upload, path=path.with_stem(max(named, key=len, default=path.stem)))
    return upload if upload.sender.id else None


def _has_wrapper(items: Sequence[Item], handout: Handout) -> bool:
    """Is everything inside one folder, like `submissions/`, that is not a student's?"""
    tops = {item.path.parts[0] for item in items}
    if len(tops) != 1 or any(len(item.path.parts) == 1 for item in items):
        return False
    children = {PurePosixPath(item.path.parts[1]).stem for item in items if _is_work(item.path)}
    senders = {sender_in(child, handout) for child in children}
    return tops == {handout.assignment} or (len(senders) > 1 and "" not in senders)


def _is_work(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".ipynb", ".zip")
