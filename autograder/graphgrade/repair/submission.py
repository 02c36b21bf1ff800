"""One student's folder, read without trusting anything in it."""

import os
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import parse_utc

from graphgrade.assignment.text import listed
from graphgrade.files import CLUTTER, RECEIPT, TIMESTAMP, digest, entries, is_notebook

SPACED_OFFSET = re.compile(r" ([+-]\d\d:?\d\d)$")  # nbgrader would read " +0100" as 100 seconds.
MAX_FILES = 5_000


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)
    timestamp: datetime | None = None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def digest(self) -> str:
        return digest(self.files, *self.notes, *self.problems)


def read_submission(folder: Path, directory: CourseDirectory) -> Submission:
    """Links are left out, since one could name the solutions or another student's work."""
    submission = Submission()
    if folder.is_symlink():
        submission.problems.append("the submitted folder is a link, which is not followed")
        return submission
    try:
        _read_files(submission, folder, directory)
    except OSError as error:
        submission.problems.append(f"the submitted files cannot be read: {error}")
    try:
        if stamp := submission.files.get(TIMESTAMP, b"").decode("utf-8-sig").strip():
            submission.timestamp = parse_utc(SPACED_OFFSET.sub(r"\1", stamp))
    except (ValueError, OverflowError):
        submission.problems.append(f"{TIMESTAMP} does not hold a date, so lateness is unknown")
    return submission


def read_receipt(folder: Path) -> dict[str, bytes]:
    """Those files of the receipt that a submitted folder has."""
    paths = (folder / name for name in RECEIPT)
    return {
        path.name: path.read_bytes() for path in paths if path.is_file() and not path.is_symlink()
    }


def _read_files(submission: Submission, folder: Path, directory: CourseDirectory) -> None:
    regular: list[tuple[str, os.DirEntry[str]]] = []
    links = []
    for name, entry in entries(folder, [*directory.ignore, *CLUTTER]):
        if entry.is_file(follow_symlinks=False):
            regular.append((name, entry))
        else:
            links.append(name)
    if links:
        submission.notes.append(f"links are not followed: {listed(links)}")

    # When not everything fits, it is large data files that are left out.
    regular.sort(key=lambda item: (not is_notebook(item[0]), item[1].stat().st_size))
    room, too_large = 1000 * directory.max_dir_size, []
    largest = 1000 * directory.max_file_size or room  # In nbgrader, 0 means no limit.
    for name, entry in regular:
        size = entry.stat().st_size
        if size > min(room, largest) or len(submission.files) >= MAX_FILES:
            too_large.append(name)
        else:
            room -= size
            submission.files[name] = Path(entry).read_bytes()
    if too_large:
        submission.problems.append(
            f"left out, over {MAX_FILES:,} files or CourseDirectory.max_file_size or "
            f"max_dir_size: {listed(too_large)}"
        )
