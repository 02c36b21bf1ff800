"""Names that could put work under the wrong student, or an older attempt over a newer one."""

import io
import shutil
import tarfile

import pytest

from tests.graphgrade import helpers as h
from tests.graphgrade.downloads import packed
from tests.graphgrade.week import HELD, collect, graded, lms_download, mail, worth


@pytest.fixture
def course(tmp_path):
    return h.released_course(tmp_path)


def roster(course, text):
    (course.root / "roster.csv").write_text(text)
    return "--roster", course.root / "roster.csv"


def fresh_mail(course, files, day=0):
    """`files` gives each notebook's points."""
    shutil.rmtree(course.root / "mail", ignore_errors=True)
    return mail(course, {name: worth(course, points) for name, points in files.items()}, day)


@pytest.mark.parametrize(
    ("files", "ids", "marks"),
    [
        ({"A (2021).ipynb": 5, "A (2022).ipynb": 2}, "", {"A_2021": 5, "A_2022": 2}),
        ({"a_v1/hw1.ipynb": 5, "a_v2/hw1.ipynb": 2}, "a_v1 a_v2", {"a_v1": 5, "a_v2": 2}),
        ({"CS_1_77_hw1.ipynb": 5, "CS_1_78_hw1.ipynb": 2}, "", {"CS-1": HELD}),
        ({"CS_1_77_hw1.ipynb": 5, "A B 78.ipynb": 2}, "77 78", {"77": 5, "78": 2}),
        ({"s1.ipynb": 5, "final_s1.ipynb": 2}, "s1", {"s1": HELD}),
        ({"s1.ipynb": 5, "late/s1.ipynb": 2}, "s1", {"s1": HELD}),
        ({"s1.ipynb": 5, "S1 (1).ipynb": 2}, "s1", {"s1": 2}),
        ({"s1.ipynb": 5, "s1_ps2.ipynb": 2, "s1_part2.ipynb": 2}, "", {"s1": 5}),
    ],
)
def test_names_in_one_folder(course, files, ids, marks):
    h.tiny_course(course.root, assignment="ps2", part2=h.second_notebook())
    options = roster(course, "\n".join(["id", *ids.split()])) if ids else ()
    collect(course, fresh_mail(course, files), *options)
    assert graded(course) == marks


def test_a_number_in_an_id_is_not_a_notebooks_name(tmp_path):
    course = h.released_course(tmp_path, **{"1": h.tiny_notebook()})
    collect(course, mail(course, {f"team-{n}/1.ipynb": h.answered(course, "1") for n in (1, 2)}))
    assert course.students("ps1") == ["team-1", "team-2"]


def test_addresses_that_begin_alike_are_two_students(course):
    options = roster(course, "id,email\ns1,a@one.example\ns2,a@two.example\n")
    collect(course, fresh_mail(course, {"s1.ipynb": 5}), *options)
    collect(course, fresh_mail(course, {"s2.ipynb": 2}, day=1))
    assert graded(course) == {"s1": 5, "s2": 2}


def test_moodle_names_in_another_order_are_two_students(course):
    h.tiny_course(course.root, assignment="ps0")
    first = lms_download(course, {"A B_1_assignsubmission_file/hw1.ipynb": "1"})
    h.graphgrade(course, "collect", "ps0", first)
    names = ["B A_7", "A B_8"]
    for name in names:
        collect(course, lms_download(course, {f"{name}_assignsubmission_file/hw1.ipynb": "1"}))
    assert course.students("ps1") == ["A_B-1", "B_A-7"]


def test_one_file_from_canvas_is_read_as_canvas_names_it(course):
    files = {"one_LATE_101_7_ps1-1.zip": packed({"hw1.ipynb": "work"})}
    said = collect(course, mail(course, files) / "one_LATE_101_7_ps1-1.zip", status=0)
    assert "Late (1):\n  one-101" in said


def test_canvass_suffix_comes_off_a_data_file_that_the_notebook_reads(course):
    reads = h.answered(course, add="open('results.csv')\n" + h.RIGHT["add"])
    files = {"one_101_3_hw1-1.ipynb": reads, "one_101_4_results-1.csv": "1"}
    collect(course, lms_download(course, files))
    assert graded(course) == {"one-101": 2}


def test_two_files_of_one_canvas_attempt_are_in_no_order(course):
    drafts = packed({"old/hw1.ipynb": worth(course, 2)})
    files = {"one_101_1_hw1.ipynb": worth(course, 5), "one_101_2_drafts.zip": drafts}
    collect(course, lms_download(course, files))
    assert graded(course) == {"one-101": HELD}


def test_a_later_zip_without_a_notebook_is_still_the_latest(course):
    mail(course, {f"s{n}.zip": packed({"hw1.ipynb": worth(course, 2)}) for n in (1, 2)})
    later = {"s1 (1).zip": packed({"a.py": "1"}), "s2 (1).zip": packed({"a.json": "{}"})}
    collect(course, mail(course, later, day=1))
    assert graded(course) == {"s1": HELD, "s2": HELD}


def test_a_tar_file_of_data_holds_nothing_back(course):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    files = {"s1/hw1.ipynb": worth(course, 5), "s1/data.tar.gz": data.getvalue()}
    collect(course, mail(course, files))
    assert graded(course) == {"s1": 5}


def test_newer_work_is_not_replaced_by_what_may_be_older(course):
    h.submit(course, "exchange", worth(course, 5), timestamp="2026-03-09 12:00:00 UTC")
    (course.submitted("ps1", "exchange") / "submission_secret.txt").write_text("5ec7e7")
    options = roster(course, "id,Canvas ID\nexchange,1\nv,2\nemailed,3\nfixed,4\n")
    first = {"v_v2.ipynb": 5, "emailed.ipynb": 5, "fixed.ipynb": 2}
    collect(course, fresh_mail(course, first), *options)
    fix = h.write(course.root / "fix.ipynb", worth(course, 5))
    collect(course, fix, "--student", "fixed")

    fresh_mail(course, {"exchange.ipynb": 2, "v_v1.ipynb": 2, "fixed.ipynb": 2})
    collect(course, mail(course, {"fixed.pdf": "%PDF"}, day=4_000))
    collect(course, lms_download(course, {"x_3_9_hw1.ipynb": worth(course, 2)}, day=3))
    assert set(graded(course).values()) == {HELD}
    assert h.scores(course) == dict.fromkeys(["exchange", "v", "emailed", "fixed"], 5)


def test_a_doubt_goes_by_the_contents_of_the_file(course):
    files = {"s1.ipynb": 0, "s1_second.ipynb": 3, "s1.2.ipynb": 2}
    folder = fresh_mail(course, files)
    collect(course, folder)
    collect(course, folder / "s1.2.ipynb", "--student", "s1.2")
    assert "s1.2.ipynb" not in collect(course, folder).partition("Held")[2]
    collect(course, folder / "s1_second.ipynb", "--student", "s1")
    collect(course, folder)
    assert graded(course) == {"s1": 3, "s1.2": 2}
    collect(course, mail(course, {"s1_second.ipynb": worth(course, 5)}))
    assert graded(course)["s1"] == HELD


def test_the_course_itself_is_no_download(course):
    assert "holds the course" in collect(course, ".", status=1)
