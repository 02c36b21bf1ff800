import re
import shutil

import pytest

from graphstep import progress
from graphstep.student import _release
from graphstep.student.handout import init
from tests.graphgrade.helpers import read
from tests.graphstep.student.helpers import editing, graphstep

TEXT = "\n".join(cell.source for cell in read(_release.FRONT_PAGE).cells)
ROWS = re.findall(r"(?m)^\| (\d+) \| \[.+\]\((.+)\) \|.+\|(.*)\| (.+) \|$", TEXT)
WORDS = {"an": "1", "one": "1", "two": "2", "three": "3", "four": "4"}


def test_the_path_has_every_notebook_once_and_no_link_is_broken():
    notebooks = [name for name in _release.files_in(_release.RELEASE) if name.endswith(".ipynb")]
    assert sorted(link for _, link, _, _ in ROWS) == notebooks
    assert set(re.findall(r"\]\((.+?)\)", TEXT)) == set(notebooks)


def test_prerequisites_come_first():
    needs = [(int(need), int(row[0])) for row in ROWS for need in re.findall(r"\d+", row[2])]
    assert needs
    assert all(need < number for need, number in needs)


@pytest.mark.parametrize(("link", "time"), [(link, time) for _, link, _, time in ROWS])
def test_times_are_the_notebooks_own(link, time):
    opening = " ".join(read(_release.RELEASE / link).cells[0].source.split())
    stated = re.search(r"about (\w+)( and a half)? (min|hour)\w*( and a half)?", opening)
    amount = WORDS.get(stated[1], stated[1]) + "½" * bool(stated[2] or stated[4])
    assert time.removesuffix("s") == f"{amount} {stated[3]}"


def test_the_course_grows_as_assignments_arrive(tmp_path, monkeypatch):
    whole = _release.RELEASE
    monkeypatch.setattr(_release, "RELEASE", tmp_path / "release")
    shutil.copytree(whole / "colab1", _release.RELEASE / "colab1")
    monkeypatch.chdir(init(str(tmp_path / "course")).root)
    page = tmp_path / "course/START_HERE.ipynb"
    assert {link for _, link in _release.LINK.findall(page.read_text())} == {"colab1/colab1.ipynb"}
    assert "Similarity (not handed out yet)" in page.read_text()
    assert [row.name for row in progress().rows] == ["colab1/colab1"]
    assert "installed assignments are colab1." in graphstep("check", "hw2", status=1)

    with editing(page) as nb:
        nb.cells[3].execution_count = 1
    monkeypatch.setattr(_release, "RELEASE", whole)
    assert "colab1" not in graphstep("init")
    assert read(page).cells == read(_release.FRONT_PAGE).cells
    assert [bool(row.path) for row in progress().rows] == [True] * len(ROWS)


def test_progress_follows_the_path(tmp_path, monkeypatch):
    monkeypatch.chdir(init(str(tmp_path)).root)
    assert [f"{row.name}.ipynb" for row in progress().rows] == [link for _, link, _, _ in ROWS]
