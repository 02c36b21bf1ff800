"""A course folder: its nbgrader settings and its paths."""

import glob
import logging
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

import sqlalchemy
from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from graphgrade.errors import GraphgradeError

CONFIG_FILE = "nbgrader_config.py"

# nbgrader narrates each step to its logger; what matters is reported by graphgrade itself.
QUIET = logging.getLogger("graphgrade.nbgrader")
QUIET.addHandler(logging.NullHandler())
QUIET.propagate = False


class Course:
    """Where everything lives, as `CourseDirectory` in the course's settings has it."""

    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        self.directory = directory
        self.config = config
        self.root = Path(directory.root)
        self.state = self.root / ".graphgrade"
        if not config.CourseDirectory.get("db_url"):
            directory.db_url = default_gradebook_url(directory)

    @classmethod
    def open(cls, folder: Path | str = ".") -> "Course":
        """The course in `folder`, with the settings that nbgrader would read there."""
        folder = Path(folder).resolve()
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # Settings may name a plugin that lies beside them.
        config = Config({"CourseDirectory": {"root": str(folder)}})
        for place in [*reversed(jupyter_config_path()), str(folder)]:
            config.merge(_read_settings(Path(place)))
        root = folder / config.CourseDirectory.root
        if root != folder:
            config.merge(_read_settings(root))
        config.CourseDirectory.root = str(root)
        return cls(CourseDirectory(config=config, log=QUIET), config)

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder for one of nbgrader's steps, given by its folder name."""
        return Path(self.directory.format_path(step, student, assignment))

    def source(self, assignment: str) -> Path:
        return self.path(self.directory.source_directory, assignment)

    def release(self, assignment: str) -> Path:
        return self.path(self.directory.release_directory, assignment)

    def submitted(self, assignment: str, student: str) -> Path:
        return self.path(self.directory.submitted_directory, assignment, student)

    def autograded(self, assignment: str, student: str) -> Path:
        return self.path(self.directory.autograded_directory, assignment, student)

    def feedback(self, assignment: str, student: str) -> Path:
        return self.path(self.directory.feedback_directory, assignment, student)

    def relative(self, path: Path) -> str:
        """A path as messages give it."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def assignments(self) -> list[str]:
        """The names of the source folders that hold a notebook."""
        names = _folder_names(self.source(_ANY))
        return [name for name in names if any(self.source(name).glob("*.ipynb"))]

    def require(self, assignment: str) -> None:
        """Refuse a name that is not one of the course's assignments."""
        known = self.assignments()
        if not known:
            raise GraphgradeError(
                f"{self.root} is not a course folder: it has no notebooks under "
                f"{self.directory.source_directory}/<assignment>/."
            )
        if assignment not in known:
            raise GraphgradeError(
                f"There is no assignment called {assignment!r}. This course has: "
                f"{', '.join(known)}."
            )

    def students(self, assignment: str, *, graded: bool = False) -> list[str]:
        """The ids of the students who have a submitted, or an autograded, folder."""
        return _folder_names((self.autograded if graded else self.submitted)(assignment, _ANY))

    def select(self, students: Collection[str], assignment: str, *patterns: str) -> list[str]:
        """The students who match a pattern, or else nbgrader's own choice of students."""
        chosen = set()
        for pattern in patterns or [self.directory.student_id or "*"]:
            matching = {s for s in students if s == pattern or fnmatchcase(s, pattern)}
            if not matching:
                raise GraphgradeError(f"No student called {pattern!r} has submitted {assignment}.")
            chosen |= matching
        return sorted(chosen - set(self.directory.student_id_exclude.split(",")))

    def released(self) -> list[str]:
        """The names of the folders that are released, whether or not they still have a source."""
        return _folder_names(self.release(_ANY))

    @property
    def gradebook_file(self) -> Path | None:
        """None when the gradebook is on a database server."""
        url = sqlalchemy.make_url(self.directory.db_url)
        return Path(url.database) if url.get_backend_name() == "sqlite" and url.database else None

    def make_state(self) -> Path:
        """Make graphgrade's own folder. It may hold copies of solutions, so git ignores it."""
        if not self.state.exists():
            self.state.mkdir(exist_ok=True)
            (self.state / ".gitignore").write_text("*\n")
        return self.state

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other commands from changing the course. The lock ends with its process."""
        lock = FileLock(self.root / "gradebook.db.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise GraphgradeError(
                "Another graphgrade command is already running in this course. "
                "Try again when it has finished."
            ) from None
        try:
            yield
        finally:
            lock.release()


_ANY = "\0"  # Stands for the unknown part of a path: no real name holds it.


def _folder_names(pattern: Path) -> list[str]:
    before, _, after = str(pattern).partition(_ANY)
    name = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
    folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
    return sorted(name.sub(r"\1", folder) for folder in folders if Path(folder).is_dir())


def default_gradebook_url(directory: CourseDirectory) -> str:
    """nbgrader's own default breaks on a path that holds `?` or `%`."""
    file = Path(directory.root, "gradebook.db").absolute()
    return sqlalchemy.URL.create("sqlite", database=str(file)).render_as_string()


def _read_settings(folder: Path) -> Config:
    config = Config()
    for suffix, loader in ((".py", PyFileConfigLoader), (".json", JSONFileConfigLoader)):
        if (path := (folder / CONFIG_FILE).with_suffix(suffix)).is_file():
            try:
                config.merge(loader(path.name, path=str(folder)).load_config())
            except Exception as error:
                raise GraphgradeError(f"{path} cannot be read: {error!r}") from error
    return config
