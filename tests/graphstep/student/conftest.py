import pytest

from graphstep.student import _release
from tests.graphstep.student.helpers import graphstep, lesson, publish, reading, second_part


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A tiny release in place of the real one, and an empty folder to work in."""
    monkeypatch.setattr(_release, "RELEASE", tmp_path / "release")
    publish("ps1/hw1.ipynb", lesson())
    publish("ps2/part.ipynb", second_part())
    publish("tutorials/reading.ipynb", reading())
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return _release.RELEASE


@pytest.fixture
def course(released, tmp_path):
    graphstep("init")
    return tmp_path / "home" / "my-course"
