import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4

from graphstep.student._corrections import carry_over
from tests.graphgrade.helpers import (
    RIGHT,
    cell_named,
    notebook,
    read,
    snapshot,
    text_cell,
    tiny_notebook,
    write,
)
from tests.graphstep.student.helpers import (
    FIXED,
    answer,
    editing,
    graphstep,
    lesson,
    publish,
    reading,
    retype,
    sources,
    stub,
)


def merged(theirs, corrected):
    result = nbformat.reads(
        carry_over(*(v4.writes(nb).encode() for nb in (theirs, lesson(), corrected))), 4
    )
    nbformat.validate(result)
    return result


def test_init_copies_the_release_and_the_front_page(course, released):
    nbformat.validate(read(course / "ps1/hw1.ipynb"))
    assert read(course / "ps1/hw1.ipynb").cells == read(released / "ps1/hw1.ipynb").cells
    assert (course / "START_HERE.ipynb").is_file()


def test_an_unchanged_release_touches_nothing(course):
    answer(course / "ps1/hw1.ipynb", **RIGHT)
    (course / "ps2/part.ipynb").write_text("{ cut short")
    (course / "notes.txt").write_text("mine")
    before = snapshot(course), [path.stat().st_mtime_ns for path in course.rglob("*")]
    assert "up to date" in graphstep("init")
    assert (snapshot(course), [path.stat().st_mtime_ns for path in course.rglob("*")]) == before


def test_init_inside_the_course_folder_makes_no_second_one(course, monkeypatch):
    monkeypatch.chdir(course / "ps1")
    (course / "ps2/part.ipynb").unlink()
    assert "Copied 1 file " in graphstep("init")
    assert (course / "ps2/part.ipynb").exists()
    assert not list(course.rglob("my-course"))


def test_files_that_were_there_first_are_kept(released, tmp_path):
    mine = tmp_path / "과제 폴더" / "ps1" / "hw1.ipynb"
    mine.parent.mkdir(parents=True)
    mine.write_text("my work")
    assert "left as it is" in graphstep("init", mine.parents[1])
    assert mine.read_text() == "my work"


@pytest.mark.parametrize("theirs", [reading(), notebook(text_cell("a", "Mine")), tiny_notebook()])
def test_no_correction_replaces_a_notebook_that_init_did_not_make(released, tmp_path, theirs):
    path = write(tmp_path / "mine/ps1/hw1.ipynb", theirs)
    graphstep("init", tmp_path / "mine")
    publish("ps1/hw1.ipynb", retype(lesson(), **FIXED))
    assert "hw1-corrected-1.ipynb" in graphstep("init", tmp_path / "mine")
    assert read(path) == theirs


def test_a_file_where_a_folder_belongs_and_the_reverse_are_kept(released, tmp_path):
    (tmp_path / "mine/ps1/hw1.ipynb").mkdir(parents=True)
    (tmp_path / "mine/ps2").write_text("mine")
    assert "ps2 is a file" in graphstep("init", tmp_path / "mine", status=1)
    assert (tmp_path / "mine/ps2").rename(tmp_path / "mine/notes").read_text() == "mine"
    assert "hw1.ipynb: already here" in graphstep("init", tmp_path / "mine")
    assert (tmp_path / "mine/ps1/hw1.ipynb").is_dir()


def test_init_refuses_a_file_and_the_release_itself(released):
    assert "is a file" in graphstep("init", released / "ps1/hw1.ipynb", status=1)
    assert "holds the originals" in graphstep("init", released, status=1)


def test_an_untouched_notebook_is_simply_replaced(course, released):
    publish("ps1/hw1.ipynb", retype(lesson(), **FIXED))
    assert "ps1/hw1.ipynb: updated" in graphstep("init")
    assert read(course / "ps1/hw1.ipynb").cells == read(released / "ps1/hw1.ipynb").cells
    assert not (course / "earlier-versions").exists()


def test_each_correction_carries_the_work_over_and_keeps_the_old_file(course):
    path = course / "ps1/hw1.ipynb"
    with editing(path) as nb:
        retype(nb, **RIGHT).cells.insert(2, v4.new_code_cell("import statistics"))
    for number in (1, 2):
        before = path.read_bytes()
        fixes = {**FIXED, "mean-test": f"assert mean([{number}]) == {number}"}
        publish("ps1/hw1.ipynb", retype(lesson(), **fixes))
        assert "your work carried over" in graphstep("init")
        expected = sources(retype(lesson(), **fixes, **RIGHT))
        assert sources(read(path)) == [*expected[:2], "import statistics", *expected[2:]]
        kept = course / f"earlier-versions/ps1/hw1-before-correction-{number}.ipynb"
        assert kept.read_bytes() == before
    assert "up to date" in graphstep("init")


@pytest.mark.parametrize("name", ["hw1.ipynb", "data.csv"])
def test_what_cannot_be_merged_gets_the_correction_beside_it(course, released, name):
    (released / "ps1/data.csv").write_text("1,2")
    graphstep("init")
    (course / "ps1" / name).write_text("{ mine")
    (released / "ps1" / name).write_text(v4.writes(retype(lesson(), **FIXED)))
    beside = name.replace(".", "-corrected-1.")
    assert beside in graphstep("init")
    assert (course / "ps1" / name).read_text() == "{ mine"
    assert read(course / "ps1" / beside).cells == read(released / "ps1" / name).cells


def test_a_corrected_stub_is_shown_above_the_answer():
    corrected = retype(lesson(), add='def add(a, b):\n    """Return an int."""')
    cells = sources(merged(retype(lesson(), **RIGHT), corrected))
    assert "Return an int." in cells[2]
    assert cells[3] == RIGHT["add"]


def test_the_answer_to_a_withdrawn_question_does_not_fill_its_replacement():
    corrected = lesson()
    corrected.cells[7] = stub("median", "median(values)")
    result = merged(retype(lesson(), **RIGHT), corrected)
    assert "NotImplementedError" in cell_named(result, "median").source
    assert RIGHT["mean"] in sources(result)


def test_an_edited_demonstration_stays_in_place_unless_it_was_corrected_too():
    theirs = retype(lesson(), **{"demo-6": "print(7)"})
    assert sources(merged(theirs, retype(lesson(), **FIXED))) == sources(retype(theirs, **FIXED))
    corrected = retype(lesson(), **{"demo-6": "print('Try other numbers here:', 1 + 2)"})
    assert sources(merged(theirs, corrected))[5:7] == [corrected.cells[5].source, "print(7)"]


@given(
    answered=st.sets(st.sampled_from(sorted(RIGHT))),
    own=st.lists(st.integers(0, 10), max_size=3),
    inserted=st.integers(0, 10),
    withdrawn=st.integers(0, 10),
    stripped=st.booleans(),
)
def test_no_correction_loses_work(answered, own, inserted, withdrawn, stripped):
    theirs = retype(lesson(), **{name: RIGHT[name] for name in answered})
    notes = [f"note_{number} = {number}" for number in range(len(own))]
    for place, note in zip(own, notes, strict=True):
        theirs.cells.insert(place, v4.new_code_cell(note, id=note[:6]))
    for number, cell in enumerate(theirs.cells if stripped else []):
        cell.update(id=f"other-{number}", metadata={})
    corrected = retype(lesson(), **FIXED)
    corrected.cells.insert(inserted, text_cell("remark", "A remark that is new."))
    del corrected.cells[withdrawn]

    result = merged(theirs, corrected)
    expected = [RIGHT[cell.id] if cell.id in answered else cell.source for cell in corrected.cells]
    assert [cell_named(result, cell.id).source for cell in corrected.cells] == expected
    work = [*notes, *(RIGHT[name] for name in answered)]
    assert sorted(sources(result)) == sorted({*expected, *work})
