"""A student's course folder, and what Graphstep keeps in it."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.files import write_whole

DEFAULT_NAME = "my-course"
STATE = ".graphstep"
EARLIER_VERSIONS = "earlier-versions"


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
        """The released file as it was last handed out, to tell the student's edits from ours."""
        return self.state / "handed-out" / name

    def superseded(self, name: str, version: str) -> Path:
        """An older version of a notebook, kept because a copy of it may turn up at any time."""
        return self.state / "superseded" / version / name

    def records(self) -> list[Path]:
        """The folders that hold released files, each by its path in the course folder."""
        return [self.state / "handed-out", *sorted(self.state.glob("superseded/*"))]


def shown(path: Path) -> str:
    """A path as the student would type it from where they are."""
    here = Path.cwd()
    return str(path.relative_to(here) if here in path.parents else path)


def save_new(path: Path, label: str, data: bytes) -> Path:
    """Save under a name like `path` that no other file has."""
    names = (path.with_stem(f"{path.stem}-{label}-{number}") for number in count(1))
    free = next(n for n in names if not n.exists() or (n.is_file() and n.read_bytes() == data))
    write_whole(free, data)
    return free
