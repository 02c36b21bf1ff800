"""A course folder that Graphstep 0.1.0 made, corrected once, checked and submitted from.

Never regenerate `folder_from_0.1.0`: it stands for the folders that students already have.
"""

import shutil
from pathlib import Path

import pytest

import graphstep as package
from graphstep.student import _release
from tests.graphgrade.helpers import RIGHT, read, snapshot
from tests.graphstep.student.helpers import FIXED, editing, graphstep, lesson, retype, sources


@pytest.fixture
def course(tmp_path, monkeypatch):
    root = shutil.copytree(Path(__file__).with_name("folder_from_0.1.0"), tmp_path / "course")
    released = shutil.copytree(root / ".graphstep/v1/handed-out", tmp_path / "release")
    page = (released / "START_HERE.ipynb").rename(tmp_path / "START_HERE.ipynb")
    monkeypatch.setattr(_release, "RELEASE", released)
    monkeypatch.setattr(_release, "FRONT_PAGE", page)
    monkeypatch.chdir(root)
    return root


def test_it_opens_whole(course):
    before = snapshot(course)
    assert "up to date" in graphstep("init")
    assert snapshot(course) == before
    assert [(row.so_far, row.last_check) for row in package.progress().rows] == [
        ("3 of 3 answers written", "2 of 2 exercises pass"),
        ("1 of 1 answers written", "1 of 1 exercises pass"),
        ("0 of 1 cells run", ""),
    ]
    assert "has been corrected" not in graphstep("check")


def test_submit_keeps_its_unsigned_zip(course):
    old = (course / "ps1.zip").read_bytes()
    assert "kept as ps1-earlier-1.zip" in graphstep("submit", "ps1")
    assert (course / "ps1-earlier-1.zip").read_bytes() == old
    assert "kept as" not in graphstep("submit", "ps1")


def test_corrections_carry_its_work_over(course):
    path = course / "ps1/hw1.ipynb"
    in_the_editor = path.read_bytes()
    with editing(_release.RELEASE / "ps1/hw1.ipynb") as nb:
        retype(nb, **FIXED)
    with editing(_release.RELEASE / "ps2/part.ipynb") as nb:
        retype(nb, **{"text-1": "# Twice"})
    with editing(_release.RELEASE / "tutorials/reading.ipynb") as nb:
        retype(nb, **{"text-1": "# A short tour"})
    (_release.RELEASE / "ps1/data.csv").write_text("3,4\n")

    output = graphstep("init")
    assert "ps1/data.csv: updated" in output
    assert "tutorials/reading.ipynb: updated" in output
    assert sources(read(course / "ps2/my part.ipynb"))[:2] == [
        "# Twice",
        "def double(x):\n    return 2 * x",
    ]
    assert not (course / "ps2/part.ipynb").exists()
    expected = sources(retype(lesson(), **FIXED, **RIGHT))
    expected.insert(2, "import statistics")
    assert sources(read(path)) == expected
    assert (course / "earlier-versions/ps1/hw1-before-correction-2.ipynb").exists()

    path.write_bytes(in_the_editor)
    graphstep("init")
    assert sources(read(path)) == expected
