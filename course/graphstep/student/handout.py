"""`graphstep init`: bring a course folder up to date with the release, and lose no work."""

from pathlib import Path

from graphgrade.files import write_whole
from graphstep.student import _release
from graphstep.student._copies import Copies, Copy, stamped, version_of
from graphstep.student._corrections import carry_over
from graphstep.student._folder import (
    EARLIER_VERSIONS,
    STATE,
    CourseFolder,
    StudentError,
    save_new,
    shown,
)


def init(directory: str | None = None) -> CourseFolder:
    course = CourseFolder.default()
    if directory:
        course = CourseFolder(Path(directory).expanduser().resolve())
    if not _release.assignments():
        raise StudentError(
            f"This install has no notebooks in {_release.RELEASE}. Install it again."
        )
    if course.root.is_file():
        raise StudentError(f"{shown(course.root)} is a file. Name a folder for the course.")
    if _release.RELEASE.resolve() in (course.root, *course.root.parents):
        raise StudentError(f"{shown(course.root)} holds the originals. Name another folder.")

    copies = Copies(course)
    places = _places(copies)
    added, changed = 0, False
    for name, released in copies.handouts.items():
        (path, theirs), record = places[name], course.as_handed_out(name)
        previous = record.read_bytes() if record.exists() else None
        news = {
            copy.path: _correct(copies, copy, theirs) for copy in theirs if copies.is_outdated(copy)
        }
        if not path.exists() and not theirs:
            write_whole(path, stamped(name, released))
            added += 1
        elif theirs and not (course.root / name).exists():
            print(
                f"{name}: yours is {shown(theirs[0].path)}. For a blank one, move yours up "
                f"into {shown(course.root)} and run `graphstep init`."
            )
        elif previous is None:
            news.setdefault(path, "already here, and left as it is.")
        elif released != previous and not theirs:
            news[path] = _update_file(path, previous, stamped(name, released))
        for file, line in news.items():
            print(f"{file.relative_to(course.root).as_posix()}: {line}")
            changed = True
        if released != previous:
            if previous is not None and name.endswith(".ipynb"):
                write_whole(course.superseded(name, version_of(previous)), previous)
            write_whole(record, released)
    if added:
        print(f"Copied {added} file{'s' * (added > 1)} to {shown(course.root)}.")
    elif not changed:
        print(f"{shown(course.root)} is up to date.")
    return course


def _places(copies: Copies) -> dict[str, tuple[Path, list[Copy]]]:
    """For each handout: where it belongs, and the copies that the student has of it.

    Copies count anywhere in their assignment's folder, because that is what is handed in.
    """
    root = copies.course.root
    folders = {name: copies.folder_of(name) for name in _release.assignments()}
    found = {name: copies.in_folder(folder) for name, folder in folders.items()}
    places = {}
    for name in copies.handouts:
        assignment, _, rest = name.partition("/")
        path = folders[assignment] / rest if rest else root / name
        if blocking := next((parent for parent in path.parents if parent.is_file()), None):
            raise StudentError(
                f"{shown(blocking)} is a file, and the course needs a folder of that name. "
                "Rename the file."
            )
        nearby = found[assignment] if rest else [copies.identify(path)]
        places[name] = path, [copy for copy in nearby if copy and copy.name == name]
    return places


def _correct(copies: Copies, copy: Copy, siblings: list[Copy]) -> str:
    """Bring one copy of a notebook up to date, and say what was done."""
    corrected = stamped(copy.name, copies.handouts[copy.name])
    if copy.original is None:
        current = [other.path for other in siblings if not copies.is_outdated(other)]
        beside = current[0] if current else save_new(copy.path, "corrected", corrected)
        return (
            f"left as it is, because {STATE} has no record of the version that it began as. "
            f"Copy your answers into {beside.name}, then move the old notebook out of the folder."
        )
    if copy.data in (copy.original, stamped(copy.name, copy.original)):
        write_whole(copy.path, corrected)
        return "updated."
    merged = carry_over(copy.data, copy.original, corrected)
    root = copies.course.root
    earlier = root / EARLIER_VERSIONS / copy.path.relative_to(root)
    kept = save_new(earlier, "before-correction", copy.data)
    write_whole(copy.path, merged)
    return f"corrected, with your work carried over. The old file is {shown(kept)}."


def _update_file(path: Path, previous: bytes, corrected: bytes) -> str:
    """A data file, or whatever stands where a notebook should: neither can be merged."""
    if path.is_file() and path.read_bytes() in (previous, corrected):
        write_whole(path, corrected)
        return "updated."
    beside = save_new(path, "corrected", corrected)
    cause = "it is damaged or is another notebook" if path.suffix == ".ipynb" else "you edited it"
    return f"left as it is, because {cause}. The corrected version is {beside.name}."
