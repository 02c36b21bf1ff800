"""A course folder: its nbgrader settings, its paths and its gradebook."""

import glob
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy
from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Base, Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from traitlets.config import Config, PyFileConfigLoader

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

    def students(self, assignment: str) -> list[str]:
        """The ids of the students who have a submitted folder for `assignment`."""
        return _folder_names(self.submitted(assignment, _ANY))

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        """nbgrader's gradebook, created if the course has none yet."""
        try:
            _create_if_absent(self.directory.db_url)
            with Gradebook(self.directory.db_url, self.directory.course_id) as gradebook:
                yield gradebook
        except sqlalchemy.exc.DatabaseError as error:
            raise GraphgradeError(
                f"The gradebook cannot be used: {error.orig}. If it comes from an older "
                "nbgrader, back it up and run `nbgrader db upgrade`."
            ) from error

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


def _read_settings(folder: Path) -> Config:
    if not (folder / CONFIG_FILE).is_file():
        return Config()
    try:
        return PyFileConfigLoader(CONFIG_FILE, path=str(folder)).load_config()
    except Exception as error:
        raise GraphgradeError(f"{folder / CONFIG_FILE} cannot be read: {error!r}") from error


def _create_if_absent(url: str) -> None:
    """nbgrader would run an `alembic` command, which is on PATH only in an activated venv."""
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        if sqlalchemy.inspect(connection).get_table_names():
            return
        from alembic.migration import MigrationContext
        from alembic.script import ScriptDirectory

        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
        Base.metadata.create_all(connection)
