import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest
from nbformat import v4

import graphstep as package
from graphgrade.collect.archives import Limit
from graphstep.student import _release, submitting
from tests.graphgrade.helpers import (
    AUTOGRADED_POINTS,
    RIGHT,
    cell_named,
    graphgrade,
    read,
    scores,
    snapshot,
    tiny_course,
)
from tests.graphstep.student.helpers import answer, editing, graphstep, lesson, publish, retype

DOUBLE = "def double(x):\n    return 2 * x"


def table(output):
    rows = re.findall(r"(?m)^(\w+) +(\d+) +[✓✗○] (.*?) *$", output)
    return {name: (int(points), result) for name, points, result in rows}


def test_right_answers_pass_and_a_blank_written_question_is_pointed_out(course):
    answer(course / "ps1/hw1.ipynb", add=RIGHT["add"], mean=RIGHT["mean"])
    before = snapshot(course / "ps1")
    output = graphstep("check", "ps1")
    assert table(output) == {"add": (3, "passes"), "mean": (3, "passes"), "why": (4, "unanswered")}
    assert "no answer yet: why" in output
    assert snapshot(course / "ps1") == before


def test_tests_are_restored_before_they_are_run(course):
    with editing(course / "ps1/hw1.ipynb") as nb:
        retype(nb, add="def add(a, b):\n    return 0", why="Because.", **{"add-test": "pass"})
        nb.cells.remove(cell_named(nb, "mean-test"))
    output = graphstep("check", course / "ps1/hw1.ipynb", status=1)
    assert table(output) == {
        "add": (3, "fails"),
        "mean": (3, "not written"),
        "why": (4, "answered"),
    }
    assert "✗ add: AssertionError: One and two make [three]." in output
    assert "restored: add-test" in output
    assert "restored: mean-test" in output


def test_leftover_state_and_a_broken_answer_cell_are_caught(course):
    answer(course / "ps1/hw1.ipynb", add="def add(a, b):\n    return gone", mean="def mean(:")
    output = graphstep("check", "hw1", status=1)
    assert "✗ add: NameError: name 'gone' is not defined" in output
    assert "`def mean(:`, stopped: SyntaxError" in output


def test_a_failed_check_is_shown_in_its_own_words(course):
    test = "from graphstep import checks\nchecks.call(add, 1, 2).equals(3)"
    publish("ps1/hw1.ipynb", retype(lesson(), **{"add-test": test}))
    answer(course / "ps1/hw1.ipynb", add="def add(a, b):\n    return 12")
    output = graphstep("check", "ps1", status=1)
    assert re.search(r"expected +3 *\n +found +12", output)
    assert "has been corrected" in output


def test_ctrl_c_ends_a_check_and_its_kernel(course, request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    endless = f"""
import os, pathlib, signal, time
pathlib.Path("pid").write_text(str(os.getpid()))
os.kill({os.getpid()}, signal.SIGINT)
time.sleep(30)
pathlib.Path("outlived").touch()
"""
    answer(course / "ps2/part.ipynb", double=endless)
    graphstep("check", "ps2", status=130)
    assert not psutil.pid_exists(int((course / "ps2/pid").read_text()))
    assert not (course / "ps2/outlived").exists()


def test_a_renamed_notebook_outside_the_course_is_recognised(course, tmp_path):
    answer(course / "ps2/part.ipynb", double=DOUBLE)
    copy = shutil.copy(course / "ps2/part.ipynb", tmp_path / "final (1).ipynb")
    assert table(graphstep("check", copy)) == {"double": (1, "passes")}


def test_the_whole_course_is_checked_and_a_missing_notebook_fails(course, monkeypatch):
    answer(course / "ps2/part.ipynb", double=DOUBLE)
    (course / "ps1/hw1.ipynb").unlink()
    monkeypatch.chdir(course)
    output = graphstep("check", status=1)
    assert table(output) == {"double": (1, "passes")}
    assert "hw1 is not graded" in output


@pytest.mark.parametrize("command", ["check", "submit"])
def test_the_student_is_told_when_a_copy_counts_in_place_of_the_notebook(course, command):
    shutil.copy(course / "ps2/part.ipynb", course / "ps2/part-Copy1.ipynb")
    answer(course / "ps2/part-Copy1.ipynb", double=DOUBLE)
    assert "part-Copy1.ipynb as part, not part.ipynb" in graphstep(command, "ps2")


def test_the_course_folder_may_be_a_link_to_another_place(course, tmp_path):
    course.symlink_to(course.rename(tmp_path / "synced"))
    answer(course / "ps2/part.ipynb", double=DOUBLE)
    assert "not checked yet" in repr(package.progress())
    assert table(graphstep("check", status=1))["double"] == (1, "passes")
    assert "1 of 1 exercises pass" in repr(package.progress())


def test_what_cannot_be_checked_is_explained(course):
    assert "assignments are ps1, ps2, tutorials" in graphstep("check", "ps9", status=1)
    assert "nothing to check" in graphstep("check", "tutorials")
    assert "no graded notebook" in graphstep("submit", "tutorials", status=1)
    (course / "ps1/hw1.ipynb").write_text('{"cells": [')
    assert "cut short" in graphstep("check", course / "ps1/hw1.ipynb", status=1)
    assert "cut short" in graphstep("submit", "ps1", status=1)
    assert not list(course.glob("*.zip"))


def test_cells_that_check_and_submit_do_not_recurse(course, monkeypatch, capsys):
    with editing(course / "ps2/part.ipynb") as nb:
        calls = "import graphstep\ngraphstep.check()\ngraphstep.submit('ps2')\ngraphstep.progress()"
        retype(nb, double=DOUBLE).cells.insert(0, v4.new_code_cell(calls))
    monkeypatch.chdir(course / "ps2")
    assert package.check()
    assert "stopped" not in capsys.readouterr().out
    assert not (course / "ps2.zip").exists()


def test_submit_packs_failing_work_with_its_files(course, monkeypatch):
    for name in ("data/노트.txt", ".ipynb_checkpoints/hw1.ipynb", "__pycache__/a.pyc", ".env"):
        (course / "ps1" / name).parent.mkdir(exist_ok=True)
        (course / "ps1" / name).write_text("x")
    monkeypatch.chdir(course / "ps1")
    assert "packed all the same" in graphstep("submit", "ps1")
    with zipfile.ZipFile(course / "ps1.zip") as archive:
        assert archive.namelist() == ["ps1/data/노트.txt", "ps1/hw1.ipynb"]
        assert archive.read("ps1/hw1.ipynb") == (course / "ps1/hw1.ipynb").read_bytes()


def test_submit_replaces_its_own_zip(course):
    graphstep("submit", "ps2")
    answer(course / "ps2/part.ipynb", double=DOUBLE)
    graphstep("submit", "ps2")
    assert list(course.rglob("*.zip")) == [course / "ps2.zip"]
    with zipfile.ZipFile(course / "ps2.zip") as archive:
        assert archive.read("ps2/part.ipynb") == (course / "ps2/part.ipynb").read_bytes()


@pytest.mark.parametrize("kind", ["text", "folder", "another zip", "added to"])
def test_submit_replaces_nothing_else(course, kind):
    path = course / "ps2.zip"
    if kind == "text":
        path.write_text("mine")
    elif kind == "folder":
        path.mkdir()
    else:
        if kind == "added to":
            graphstep("submit", "ps2")
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("ps2/report.pdf" if kind == "added to" else "report.pdf", "mine")
    before = snapshot(course)
    assert "Rename it or move it" in graphstep("submit", "ps2", status=1)
    assert snapshot(course) == before


def test_submit_refuses_what_collect_would(course, monkeypatch):
    monkeypatch.setattr(submitting, "SUBMISSION_LIMIT", Limit(megabytes=1, files=9))
    (course / "ps1/model.pt").write_bytes(bytes(1_000_000))
    assert "largest file is model.pt" in graphstep("submit", "ps1", status=1)


def test_progress_follows_the_saved_work_and_the_last_check(course, monkeypatch):
    def rows():
        return [(row.name, row.so_far, row.last_check) for row in package.progress().rows]

    monkeypatch.chdir(course)
    answer(course / "ps1/hw1.ipynb", add=RIGHT["add"])
    (course / "ps2/part.ipynb").write_text("broken")
    with editing(course / "tutorials/reading.ipynb") as nb:
        nb.cells[1].execution_count = 1
    assert rows() == [
        ("ps1/hw1", "1 of 3 answers written", "not checked yet"),
        ("ps2/part", "missing or unreadable", ""),
        ("tutorials/reading", "1 of 1 cells run", ""),
    ]
    assert not package.check("ps1")
    assert rows()[0][2] == "1 of 2 exercises pass"
    answer(course / "ps1/hw1.ipynb", mean=RIGHT["mean"])
    assert rows()[0][1:] == ("2 of 3 answers written", "1 of 2 exercises pass, edited since")
    (course / "ps1/hw1.ipynb").rename(course / "ps1/my #1.ipynb")
    assert '<a href="ps1/my%20%231.ipynb">' in package.progress()._repr_html_()


def test_progress_needs_a_course_folder(released):
    with pytest.raises(Exception, match="graphstep init"):
        package.progress()


def test_the_commands_need_nothing_that_windows_lacks(course, released):
    answer(course / "ps2/part.ipynb", double=DOUBLE)
    script = f"""
import os, pathlib, signal, sys, psutil
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"]))
del os.fork, os.getuid, os.sched_getaffinity, signal.SIGHUP
from graphstep.cli import app
from graphstep.student import _release
_release.RELEASE = pathlib.Path({str(released)!r})
app(["submit", "ps2"])
"""
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert b"1 of 1 coding exercises pass" in done.stdout, done.stderr.decode()
    assert (course / "ps2.zip").exists()


def test_the_zip_is_collected_and_graded(released, tmp_path, monkeypatch):
    taught = tiny_course(tmp_path / "taught")
    graphgrade(taught, "release")
    monkeypatch.setattr(_release, "RELEASE", taught.root / "release")
    graphstep("init")
    answer(Path("my-course/ps1/hw1.ipynb"), **RIGHT)
    assert "graphstep" in read(Path("my-course/ps1/hw1.ipynb")).metadata
    assert "all the same" not in graphstep("submit", "ps1")
    (tmp_path / "inbox").mkdir()
    shutil.copy("my-course/ps1.zip", tmp_path / "inbox/student-01.zip")
    graphgrade(taught, "collect", "ps1", tmp_path / "inbox")
    graphgrade(taught, "grade", "ps1")
    assert scores(taught) == {"student-01": AUTOGRADED_POINTS}
    assert "graphstep" not in read(taught.root / "autograded/student-01/ps1/hw1.ipynb").metadata
