"""What students hand in: one mixed class, graded once by the real command."""

import os
from copy import deepcopy

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade import damage
from tests.graphgrade import helpers as h
from tests.graphgrade.helpers import RIGHT, WRONG

FROM_FILE = "def add(a, b):\n    from mine import plus\n    return plus(a, b)"
FROM_DATA = "def add(a, b):\n    return a + b + int(open('offset.txt').read())"


def hand_in(course):
    def student(who, harm=lambda nb: nb, answers=RIGHT, **where):
        return h.submit(course, who, harm(h.answered(course, **answers)), **where)

    def skip_tests(nb):
        for name in ("add-test", "mean-test"):
            damage.tag(nb, name, "skip-execution")
        return nb

    student("right")
    student("wrong", answers=WRONG)
    student("blank", answers={})
    student("[bold]=1+1")
    student("copied", lambda nb: damage.duplicate(damage.duplicate(nb, "add"), "add-test"))
    student("deleted", lambda nb: damage.delete(nb, "setup", "mean-test"))
    student("stripped", damage.strip, name="hw1 (1).ipynb")
    student("skipping", skip_tests, answers={})
    student("gutted", lambda nb: damage.edit(nb, "add-test", "pass"), answers=WRONG)
    student("emptied", lambda nb: h.notebook())
    path = student("bom")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    path = student("subfolder", answers=RIGHT | {"add": FROM_FILE}, name="work/ps1/hw1.ipynb")
    (path.parent / "mine.py").write_text("from operator import add as plus")
    path = student("own-data", answers=RIGHT | {"add": FROM_DATA})
    (path.parent / "offset.txt").write_text("1000")
    path = student("folder-for-data", answers=RIGHT | {"add": FROM_DATA})
    h.write(path.parent / "offset.txt" / "notes.json", h.notebook())

    source = course.source("ps1") / "hw1.ipynb"
    peek = f"def add(a, b):\n    open('peek.txt')\n    return a + b\nopen({str(source)!r})"
    path = student("links", answers=RIGHT | {"add": peek})
    (path.parent / "peek.txt").symlink_to(source)
    (path.parent / "everything").symlink_to(course.root)
    os.mkfifo(path.parent / "pipe")
    path = student("linked-notebook")
    path.unlink()
    path.symlink_to(source)
    course.submitted("ps1", "linked-folder").parent.mkdir()
    course.submitted("ps1", "linked-folder").symlink_to(course.source("ps1"))

    path = student("truncated")
    path.write_bytes(path.read_bytes()[:500])
    h.submit(course, "other-assignment", h.answered(course, "part2", "ps2"))
    student("no-files").unlink()
    student("bad-date", timestamp="some day")
    (student("huge").parent / "video.bin").write_bytes(bytes(200_000))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    h.tiny_course(root, assignment="ps2", part2=h.second_notebook())
    course = h.released_course(root, config="c.CourseDirectory.max_file_size = 100")
    (course.source("ps1") / "offset.txt").write_text("0")
    hand_in(course)
    return course, h.graphgrade(course, "grade", "ps1", status=3)


def test_every_mark_of_a_mixed_class(graded):
    course, output = graded
    records, scores = h.records(course), h.scores(course)
    full = "right [bold]=1+1 copied deleted stripped bom subfolder own-data folder-for-data"
    assert {s: scores[s] for s, record in records.items() if not record.attention} == {
        **dict.fromkeys(full.split(), 5),
        **dict.fromkeys(["wrong", "blank", "skipping", "gutted", "emptied"], 0),
        "links": 3,
    }
    assert records["right"].notes == []
    assert records["wrong"].tests["hw1"]["add-test"].failed_line == 3
    assert records["stripped"].notes[0] == "graded hw1 (1).ipynb as hw1"
    assert "links are not followed: everything, peek.txt, pipe" in records["links"].notes

    causes = {
        "truncated": "hw1.ipynb cannot be read: it is cut short",
        "other-assignment": "is ps2/part2, which belongs to another assignment",
        "no-files": "no usable notebook",
        "linked-notebook": "no usable notebook",
        "linked-folder": "is a link",
        "bad-date": "timestamp.txt does not hold a date",
        "huge": "max_dir_size: video.bin",
    }
    assert {s for s, record in records.items() if record.attention} == set(causes)
    for student, cause in causes.items():
        assert cause in "\n".join(records[student].attention)
        assert cause in output
    assert "15 graded" in output and "7 need attention" in output

    marks = h.marks(course)
    assert marks["truncated", "hw1", "add-test"] is None
    assert (marks["blank", "hw1", "why"], marks["right", "hw1", "why"]) == (0, None)
    with open_gradebook(course) as gradebook:
        assert gradebook.find_comment("why", "hw1", "ps1", "blank").comment == "No response."
        assert not gradebook.find_submission("ps1", "blank").needs_manual_grade
        assert gradebook.find_submission_notebook("hw1", "ps1", "truncated").flagged

    folder = course.autograded("ps1", "subfolder")
    assert sorted(path.name for path in folder.iterdir()) == ["hw1.ipynb", "mine.py", "offset.txt"]
    nbformat.validate(h.read(folder / "hw1.ipynb"))
    assert not (course.autograded("ps1", "links") / "peek.txt").exists()


def test_a_missing_notebook_waits_for_the_instructor_and_then_counts_0(tmp_path):
    course = h.released_course(tmp_path, hw1=h.tiny_notebook(), hw2=h.second_notebook())
    for student in ("both", "one"):
        h.submit(course, student, h.answered(course, **RIGHT), name="a.ipynb")
    second = h.answered(course, "hw2", double="def double(x): return x + x")
    h.submit(course, "both", second, name="sub/b.ipynb")
    assert "hw2 is not graded" in h.graphgrade(course, "grade", "ps1", status=3)
    assert h.scores(course) == {"both": 6, "one": 5}
    assert h.marks(course)["one", "hw2", "double-test"] is None

    h.graphgrade(course, "accept", "ps1", "one")
    assert h.marks(course)["one", "hw2", "double-test"] == 0
    h.graphgrade(course, "grade", "ps1", "--force", "--student", "one")
    assert h.marks(course)["one", "hw2", "double-test"] == 0

    h.submit(course, "one", h.answered(course, **WRONG), name="a.ipynb")
    h.graphgrade(course, "grade", "ps1", status=3)


def test_harmless_damage_leaves_the_marks_unchanged(tmp_path):
    course = h.released_course(tmp_path)
    originals = {
        "right": h.answered(course, **RIGHT),
        "half": h.answered(course, add=WRONG["add"], mean=RIGHT["mean"]),
        "blank": h.answered(course),
    }
    names = st.sampled_from(["hw1.ipynb", "hw1 (2).ipynb", "Untitled.ipynb", "ps1/hw1.ipynb"])
    twins = {}

    # Hypothesis deals the class, which one run then grades.
    @settings(max_examples=30)
    @given(original=st.sampled_from(sorted(originals)), name=names, data=st.data())
    def deal(original, name, data):
        student = f"student-{len(twins):02}"
        h.submit(course, student, data.draw(damage.damaged(originals[original])), name=name)
        twins[student] = original

    deal()
    for student, nb in originals.items():
        h.submit(course, student, deepcopy(nb))
    h.graphgrade(course, "grade", "ps1")
    records = h.records(course)
    assert {s: h.scores(course)[s] for s in originals} == {"right": 5, "half": 3, "blank": 0}
    for student, original in twins.items():
        assert records[student].tests == records[original].tests, student
