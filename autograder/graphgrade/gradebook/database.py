"""Opens nbgrader's gradebook, and says truly why when it cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy
from nbgrader.api import Base, Gradebook
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import Column, MetaData, String, Table, Text

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError

_OURS = MetaData()
RECORDS = Table(
    "graphgrade_record",
    _OURS,
    Column("submission_id", String(32), primary_key=True),
    Column("body", Text, nullable=False),
)
COLLECTIONS = Table(
    "graphgrade_collection",
    _OURS,
    Column("assignment", String(128), primary_key=True),
    Column("body", Text, nullable=False),
)

LOCK_WAIT_SECONDS = 120
REMEDIES = {
    "locked": "Another program has kept it locked. Close that program, and try again.",
    "readonly": "Give yourself the right to write to it and to its folder.",
    "unable to open": "Check that its folder exists, and that you may write to it.",
    "full": "Free some space on its disk, and try again.",
    "disk I/O": "Check that its disk works and has space.",
    "malformed": "It is damaged. Put back a copy from a backup.",
    "not a database": "It is damaged. Put back a copy from a backup.",
    "no such": "If it comes from an older nbgrader, back it up and run `nbgrader db upgrade`.",
}


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    """The course's gradebook, created if the course has never had one."""
    url = sqlalchemy.make_url(course.directory.db_url)
    if course.gradebook_file:
        url = url.update_query_dict({"timeout": str(LOCK_WAIT_SECONDS), **url.query})
    try:
        _prepare(course, url)
        address = url.render_as_string(hide_password=False)
        with Gradebook(address, course.directory.course_id) as gradebook:
            yield gradebook
            if has_table(gradebook, RECORDS):
                _marker(course, create=True)
    except sqlalchemy.exc.DatabaseError as error:
        remedy = next((text for cause, text in REMEDIES.items() if cause in str(error.orig)), "")
        raise GraphgradeError(
            f"The gradebook cannot be used: {error.orig}. {remedy}".strip()
        ) from error


def has_table(gradebook: Gradebook, table: Table) -> bool:
    return sqlalchemy.inspect(gradebook.db.connection()).has_table(table.name)


def put(gradebook: Gradebook, table: Table, key: str, body: str) -> None:
    """Write one row of one of graphgrade's tables. The caller commits."""
    _OURS.create_all(gradebook.db.connection())
    (column,) = table.primary_key
    gradebook.db.execute(table.delete().where(column == key))
    gradebook.db.execute(table.insert(), {column.name: key, "body": body})


def _marker(course: Course, create: bool = False) -> Path:
    """A file that says the gradebook has held marks, so that their loss is noticed."""
    path = course.state / "gradebook-in-use"
    if create and not path.exists():
        course.make_state()
        path.touch()
    return path


def _prepare(course: Course, url: sqlalchemy.URL) -> None:
    file = course.gradebook_file
    if file and not file.exists():
        _refuse_if_lost(course, [])
        # A `?` in the course's path ends nbgrader's own address for the gradebook.
        if (astray := Path(str(file).partition("?")[0])).is_file():
            raise GraphgradeError(f"The gradebook seems to be at {astray}. Move it to {file}.")
    is_emptied = file and file.exists() and not file.stat().st_size
    if is_emptied and any(course.students(a, graded=True) for a in course.assignments()):
        raise GraphgradeError(
            f"{file} is empty (0 bytes), but this course has graded work. Put back a copy from a "
            "backup. To start again without the manual marks, delete the empty file."
        )
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        tables = sqlalchemy.inspect(connection).get_table_names()
        _refuse_if_lost(course, tables)
        if not tables:
            # nbgrader would run an `alembic` command, which is on PATH only in an activated venv.
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
            Base.metadata.create_all(connection)


def _refuse_if_lost(course: Course, tables: list[str]) -> None:
    """Formgrader makes a new gradebook in place of a lost one, so tables alone prove nothing."""
    if RECORDS.name not in tables and _marker(course).exists():
        raise GraphgradeError(
            "The gradebook that held this course's marks is missing or was emptied. Put back a "
            "copy from a backup. To start again without the manual marks and what was collected, "
            f"delete {course.relative(_marker(course))} and collect again."
        )
