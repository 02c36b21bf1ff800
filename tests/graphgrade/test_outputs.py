"""No command destroys a file that it did not make."""

import shutil

import pytest

from graphgrade.course import Course
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.week import HOOKS, worth


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = h.released_course(tmp_path_factory.mktemp("outputs"))
    h.submit(course, "s01", worth(course, 5))
    h.graphgrade(course, "grade", "ps1")
    return course.root


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded, tmp_path / "course"))


def configure(course, **folders):
    lines = [f"c.CourseDirectory.{step}_directory = {name!r}" for step, name in folders.items()]
    (course.root / "nbgrader_config.py").write_text("\n".join([HOOKS, *lines]))


def revise(course):
    changed = damage.edit(h.tiny_notebook(), "add", h.function("add(a, c)", "return a + c"))
    h.write(course.source("ps1") / "hw1.ipynb", changed)


@pytest.mark.parametrize(
    ("folders", "command"),
    [
        ({"source": "solutions"}, ["solutions", "ps1"]),
        ({"release": "solutions"}, ["solutions", "ps1"]),
        ({"release": "source"}, ["release"]),
        ({"autograded": "submitted"}, ["grade", "ps1", "--force"]),
        ({"feedback": "submitted"}, ["feedback", "ps1"]),
        ({}, ["report", "ps1", "--output", "release/ps1/report.html"]),
        ({}, ["export", "ps1", "--output", "submitted/s01/ps1/hw1.ipynb"]),
        ({}, ["gradescope", "ps1", "--output", "source/ps1/grader.zip"]),
    ],
)
def test_no_output_goes_where_commands_read(course, folders, command):
    for step in (step for step, name in folders.items() if name == "solutions"):
        (course.root / step).rename(course.root / "solutions")
    configure(course, **folders)
    before = h.snapshot(course.root)
    assert "is not written, because" in h.graphgrade(course, *command, status=1)
    assert h.snapshot(course.root) == before


def test_nbgraders_generate_does_not_delete_the_source(course):
    configure(course, release="source")
    before = h.snapshot(course.root)
    said = h.run(course.root, "nbgrader", "generate_assignment", "ps1", "--force", status=1)
    assert "holds the source notebooks" in said and h.snapshot(course.root) == before


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("solutions/ps1/hw1.ipynb", ["solutions", "ps1"]),
        ("reports/ps1.html", ["report", "ps1"]),
        ("gradescope/ps1.zip", ["gradescope", "ps1"]),
        ("roster.csv", ["export", "ps1", "--output", "roster.csv"]),
        ("release/ps1/extra.csv", ["release"]),
    ],
)
def test_someone_elses_file_is_refused_and_ones_own_is_replaced(course, path, command):
    (course.root / path).parent.mkdir(parents=True, exist_ok=True)
    (course.root / path).write_text("mine")
    said = h.graphgrade(course, *command, status=1)
    assert path in said and "did not write it" in said
    assert (course.root / path).read_text() == "mine"

    (course.root / path).unlink()
    h.graphgrade(course, *command)
    revise(course)
    assert "Kept" not in h.graphgrade(course, *command, status=(0, 3))


@pytest.mark.parametrize(
    ("path", "command"),
    [
        ("release/ps1/hw1.ipynb", ["release"]),
        ("autograded/s01/ps1/hw1.ipynb", ["grade", "ps1", "--force"]),
        ("feedback/s01/ps1/ps1.html", ["feedback", "ps1"]),
        ("reports/ps1-csv.csv", ["export", "ps1"]),
    ],
)
def test_an_output_that_was_edited_is_kept(course, path, command):
    h.graphgrade(course, *command)
    edited = (course.root / path).read_bytes() + b" edited"
    (course.root / path).unlink()
    (course.root / path).write_bytes(edited)
    assert "Kept in .graphgrade/replaced/1/" in h.graphgrade(course, *command)
    assert (course.root / ".graphgrade/replaced/1" / path).read_bytes() == edited
    assert (course.root / path).read_bytes() != edited


def test_the_release_of_a_deleted_assignment_is_removed_if_it_is_ours(course):
    h.tiny_course(course.root, assignment="ps2")
    h.write(course.release("slides") / "week1.ipynb", h.notebook())
    shutil.rmtree(course.source("ps1"))
    said = h.graphgrade(course, "release")
    assert "Removed release/ps1" in said and "release/slides has no source" in said
    assert course.released() == ["ps2", "slides"]
