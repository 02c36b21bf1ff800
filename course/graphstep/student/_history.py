"""The result of each notebook's last check, kept for the progress table."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graphgrade.files import write_whole
from graphstep.student._finding import Work
from graphstep.student._folder import CourseFolder


class LastCheck(NamedTuple):
    passing: int
    edited_since: bool


def save(work: Work, passing: int) -> None:
    if path := _path(work):
        write_whole(path, json.dumps({"passing": passing, "code": _digest(work)}).encode())


def load(work: Work) -> LastCheck | None:
    if path := _path(work):
        with suppress(OSError, ValueError, LookupError):
            saved = json.loads(path.read_bytes())
            return LastCheck(saved["passing"], saved["code"] != _digest(work))
    return None


def _path(work: Work) -> Path | None:
    course = CourseFolder.around(work.path)
    if course is None or work.assignment is None:
        return None
    return course.state / "checks" / f"{work.path.resolve().relative_to(course.root)}.json"


def _digest(work: Work) -> str:
    code = [cell.source for cell in work.notebook.cells if cell.cell_type == "code"]
    return hashlib.sha256("\0".join(filter(None, code)).encode()).hexdigest()
