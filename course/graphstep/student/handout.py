"""`graphstep init`: bring a course folder up to date with the release, and lose no work."""

from itertools import count
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphstep.student import release
from graphstep.student.folder import CourseFolder, StudentError, shown, write_whole

EARLIER_VERSIONS = "earlier-versions"


def init(directory: str | None = None) -> CourseFolder:
    course = CourseFolder.default()
    if directory:
        course = CourseFolder(Path(directory).expanduser().resolve())
    if not release.assignments():
        raise StudentError(f"This install has no notebooks in {release.RELEASE}. Install it again.")
    if course.root.is_file():
        raise StudentError(f"{shown(course.root)} is a file. Name a folder for the course.")
    if release.RELEASE.resolve() in (course.root, *course.root.parents):
        raise StudentError(f"{shown(course.root)} holds the originals. Name another folder.")

    added, changed = 0, False
    for name, path in release.handouts().items():
        released, record = path.read_bytes(), course.as_handed_out(name)
        previous = record.read_bytes() if record.exists() else None
        if not (course.root / name).exists():
            write_whole(course.root / name, released)
            added += 1
        elif released != previous and (news := _update(course, name, previous, released)):
            print(f"{name}: {news}")
            changed = True
        if released != previous:
            write_whole(record, released)
    if added:
        print(f"Copied {added} file{'s' * (added > 1)} to {shown(course.root)}.")
    elif not changed:
        print(f"{shown(course.root)} is up to date.")
    return course


def _update(course: CourseFolder, name: str, previous: bytes | None, released: bytes) -> str | None:
    """Bring one existing file up to date, and say what was done."""
    path = course.root / name
    theirs = path.read_bytes()
    if theirs == released:
        return None
    if theirs == previous:
        write_whole(path, released)
        return "updated."
    if previous is None:
        return "already here, and left as it is."
    if path.suffix == ".ipynb":
        from graphstep.student.corrections import carry_over

        try:
            corrected = carry_over(theirs, previous, released)
        except GraphgradeError as error:
            beside = _save_new(path, "corrected", released)
            return f"left as it is, because {error}. The corrected version is {beside.name}."
        kept = _save_new(course.root / EARLIER_VERSIONS / name, "before-correction", theirs)
        write_whole(path, corrected)
        return f"corrected, with your work carried over. The old file is {shown(kept)}."
    beside = _save_new(path, "corrected", released)
    return f"left as you edited it. The corrected version is {beside.name}."


def _save_new(path: Path, label: str, data: bytes) -> Path:
    """Save under a name like `path` that no file has yet."""
    names = (path.with_stem(f"{path.stem}-{label}-{number}") for number in count(1))
    unused = next(name for name in names if not name.exists())
    write_whole(unused, data)
    return unused
