"""A student's course folder, and what Graphstep keeps in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from graphgrade.errors import GraphgradeError

DEFAULT_NAME = "my-course"
STATE = ".graphstep"


class StudentError(GraphgradeError):
    """A problem that the student can put right."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback."""
        return [f"Error: {self}"]


@dataclass(frozen=True)
class CourseFolder:
    root: Path

    @classmethod
    def around(cls, path: Path) -> "CourseFolder | None":
        """The course folder that `path` is, or is in."""
        path = path.resolve()
        return next((cls(p) for p in (path, *path.parents) if (p / STATE).is_dir()), None)

    @classmethod
    def default(cls) -> "CourseFolder":
        return cls.around(Path.cwd()) or cls(Path.cwd() / DEFAULT_NAME)

    @property
    def state(self) -> Path:
        """The version is in the path, so a later layout can stand beside this one."""
        return self.root / STATE / "v1"

    def as_handed_out(self, name: str) -> Path:
        """The released file that the student's copy began as, to tell their edits from ours."""
        return self.state / "handed-out" / name


def shown(path: Path) -> str:
    """A path as the student would type it from where they are."""
    here = Path.cwd()
    return str(path.relative_to(here) if here in path.parents else path)


def write_whole(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old file as it was."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
