import stat
import zipfile

import pytest

from graphgrade.gradebook.database import open_gradebook
from tests.graphgrade.downloads import download, packed
from tests.graphgrade.helpers import graphgrade, snapshot, tiny_course


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path / "course")


def collect(course, files, *options, status=0):
    path = download(course.root.parent, files)
    return graphgrade(course, "collect", "ps1", path, *options, status=status)


def submitted(course):
    """Every collected file's text, by `student/path`."""
    return {
        f"{student}/{path.relative_to(course.submitted('ps1', student)).as_posix()}": data.decode()
        for student in course.students("ps1")
        for path, data in snapshot(course.submitted("ps1", student)).items()
    }


def folder(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def test_canvas_download(course):
    said = collect(
        course,
        {
            "onestudent_101_5002_hw1-1.ipynb": "second",
            "onestudent_101_5001_hw1.ipynb": "first",
            "onestudent_101_5003_helper-2.py": "code",
            "onestudent_101_5004_data-1.csv": "data",
            "학생_LATE_102_5005_ps1.zip": packed({"my/ps1/hw1.ipynb": "zipped", "my/ps1/a/b": "b"}),
            "threestudent_103_text.html": "sorry",
            "LATE_anon_x7Kq2_5006_1_2_part.ipynb": "anonymous",
            "__MACOSX/._onestudent_101_5001_hw1.ipynb": "clutter",
            "stray.ipynb": "whose?",
        },
        status=3,
    )
    assert submitted(course) == {
        "onestudent-101/hw1.ipynb": "second",
        "onestudent-101/helper.py": "code",
        "onestudent-101/data-1.csv": "data",
        "학생-102/hw1.ipynb": "zipped",
        "학생-102/a/b": "b",
        "threestudent-103/text.html": "sorry",
        "anon-x7Kq2/1_2_part.ipynb": "anonymous",
    }
    assert "Late (2):\n  anon-x7Kq2\n  학생-102" in said
    assert "later upload (1):\n  onestudent_101_5001_hw1.ipynb" in said
    assert "(use --student) (1):\n  stray.ipynb" in said
    with open_gradebook(course) as gradebook:
        assert gradebook.find_student("학생-102").lms_user_id == "102"


@pytest.mark.parametrize("joint", ["_/", "/", "_"])
@pytest.mark.parametrize("wrapper", ["", "Course-PS1-77/"])
def test_moodle_download_in_folders_or_flat(course, joint, wrapper):
    collect(
        course,
        {
            f"{wrapper}Zoë O'Test_31_assignsubmission_file{joint}hw1.ipynb": "one",
            f"{wrapper}Zoë O'Test_32_assignsubmission_file{joint}ps1.zip": packed(
                {"ps1\\hw1.ipynb": "namesake"}
            ),
        },
    )
    assert submitted(course) == {
        "Zoë_O_Test-31/hw1.ipynb": "one",
        "Zoë_O_Test-32/hw1.ipynb": "namesake",
    }


def test_names_in_utf8_without_the_flag_that_says_so(course):
    disguised = packed({"XXXXXX_101_1_hw1.ipynb": "work"}).replace(b"XXXXXX", "학생".encode())
    graphgrade(course, "collect", "ps1", folder(course.root, {"d.zip": disguised}) / "d.zip")
    assert course.students("ps1") == ["학생-101"]


PLAIN = {
    "student-01/hw1.ipynb": "1",
    "student-01/run_1_2_plots.ipynb": "figure",
    "student-02/ps1/hw1.ipynb": "2",
    "student-03.zip": packed({"ps1/hw1.ipynb": "old"}),
    "student-03 (1).zip": packed({"ps1/hw1.ipynb": "3", "ps1/timestamp.txt": "2001-01-01"}),
    "ps1-student-04.zip": packed({"hw1.ipynb": "4"}),
    "student-05_hw1.ipynb": "5",
    "student-06/ps1.zip": packed({"ps1/hw1.ipynb": "6"}),
}


@pytest.mark.parametrize("wrapper", ["", "week 1/"])
@pytest.mark.parametrize("as_zip", [False, True])
def test_plain_folders_zips_and_notebooks(course, tmp_path, wrapper, as_zip):
    files = {wrapper + name: content for name, content in PLAIN.items()}
    path = download(tmp_path, files) if as_zip else folder(tmp_path / "mail", files)
    graphgrade(course, "collect", "ps1", path)
    assert submitted(course) == {f"student-0{n}/hw1.ipynb": str(n) for n in range(1, 7)} | {
        "student-01/run_1_2_plots.ipynb": "figure"
    }


def test_one_students_zip_needs_a_name(course, tmp_path):
    work = {"ps1/hw1.ipynb": "work"}
    nameless = download(tmp_path, work, "ps1.zip")
    assert "--student" in graphgrade(course, "collect", "ps1", nameless, status=1)
    graphgrade(course, "collect", "ps1", nameless, "--student", "student-01")
    graphgrade(course, "collect", "ps1", download(tmp_path, work, "student-02_ps1.zip"))
    assert set(submitted(course)) == {"student-01/hw1.ipynb", "student-02/hw1.ipynb"}


def test_a_later_attempt_replaces_and_keeps_the_earlier_but_not_the_reverse(course):
    first, second = {"one_101_1_hw1.ipynb": "first"}, {"one_LATE_101_2_hw1-1.ipynb": "second"}
    collect(course, first)
    assert "0 new, 0 replaced, 1 unchanged" in collect(course, first)
    said = collect(course, second)
    assert "submitted/.collect/ps1/earlier/one-101/1" in said
    assert (
        course.root / "submitted/.collect/ps1/earlier/one-101/1/hw1.ipynb"
    ).read_text() == "first"
    said = collect(course, first)
    assert "later attempt is already collected" in said and "Late (1)" in said
    assert submitted(course) == {"one-101/hw1.ipynb": "second"}


def test_collecting_the_download_again_keeps_the_instructors_fix(course, tmp_path):
    broken = {"one_LATE_101_1_ps1.zip": b"PK half a zip"}
    assert "one_LATE_101_1_ps1.zip is not a whole zip" in collect(course, broken, status=3)
    fixed = folder(tmp_path, {"hw1.ipynb": "fixed"}) / "hw1.ipynb"
    graphgrade(course, "collect", "ps1", fixed, "--student", "one-101")
    assert "Late (1)" in collect(course, broken)
    assert submitted(course) == {"one-101/hw1.ipynb": "fixed"}


def test_the_instructors_choice_of_attempt_holds_when_it_is_made_again(course, tmp_path):
    chosen = folder(tmp_path, {"hw1.ipynb": "chosen"}) / "hw1.ipynb"
    for number in (1, 2):
        collect(course, {f"one_101_{number}_hw1.ipynb": f"attempt {number}"})
        graphgrade(course, "collect", "ps1", chosen, "--student", "one-101")
        assert submitted(course) == {"one-101/hw1.ipynb": "chosen"}


def test_a_fix_keeps_the_time_and_the_address_that_the_exchange_recorded(course):
    receipt = {"timestamp.txt": "2030-01-02", "submission_secret.txt": "5ec7e7"}
    folder(course.submitted("ps1", "s1"), receipt | {"hw1.ipynb": "{"})
    collect(course, {"hw1.ipynb": "fixed", "timestamp.txt": "2001-01-01"}, "--student", "s1")
    assert submitted(course) == {
        f"s1/{name}": text for name, text in (receipt | {"hw1.ipynb": "fixed"}).items()
    }


@pytest.mark.parametrize("inside", ["", "ps1/"])
def test_a_timestamp_in_the_instructors_own_folders_is_kept(course, tmp_path, inside):
    work = {"hw1.ipynb": "work", "timestamp.txt": "2030-01-02"}
    files = {f"{who}/{inside}{name}": work[name] for who in ("s1", "s2") for name in work}
    graphgrade(course, "collect", "ps1", folder(tmp_path / "mail", files))
    assert submitted(course) == {name.replace("ps1/", ""): text for name, text in files.items()}


def test_an_upload_cannot_bring_its_own_receipt(course):
    forged = packed(
        {"hw1.ipynb": "work", "timestamp.txt": "2001-01-01", "submission_secret.txt": ""}
    )
    said = collect(course, {"one_LATE_101_1_ps1.zip": forged, "two_102_2_ps1.zip": forged})
    assert set(submitted(course)) == {"one-101/hw1.ipynb", "two-102/hw1.ipynb"}
    assert "Late (1):\n  one-101" in said


def test_moodles_lateness_follows_the_latest_worksheet(course, tmp_path):
    files, sheet = {"A B_31_assignsubmission_file/hw1.ipynb": "1"}, tmp_path / "sheet.csv"
    for status, late in (("Submitted - 5 mins late", True), ("Submitted", False)):
        sheet.write_text(f"Identifier,Full name,Status\nParticipant 31,A B,{status}\n")
        assert ("Late (1)" in collect(course, files, "--roster", sheet)) is late


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        ("../../escape.txt", "leads outside it: ../../escape.txt"),
        ("..\\escape.txt", "leads outside it"),
        ("/escape.txt", "leads outside it"),
        ("C:/escape.txt", "leads outside it"),
        (link("solutions"), "holds a link: solutions"),
    ],
)
def test_a_dangerous_zip_is_refused_by_name(course, tmp_path, member, cause):
    bad = {"hw1.ipynb": "work", member: "../source"}
    said = collect(course, bad, "--student", "student-01", status=1)
    assert "download.zip" in said and cause in said and not submitted(course)

    said = collect(course, {"one_101_1_ps1.zip": packed(bad), "two_102_2_hw1.ipynb": "2"}, status=3)
    assert "one-101: one_101_1_ps1.zip" in said and cause in said
    assert submitted(course) == {"two-102/hw1.ipynb": "2"}
    assert not list(tmp_path.rglob("escape.txt"))


def test_an_absurd_zip_is_refused_unread_and_the_earlier_attempt_stays(course):
    collect(course, {"one_101_1_hw1.ipynb": "first"})
    huge = bytearray(packed({"hw1.ipynb": "x"}))
    size = huge.rindex(b"PK\x01\x02") + 24
    huge[size : size + 4] = (4_000_000_000).to_bytes(4, "little")
    many = packed({"hw1.ipynb": "x"} | {f"{n}.txt": "" for n in range(5_000)})
    said = collect(course, {"one_101_2_ps1.zip": bytes(huge), "two_102_3_ps1.zip": many}, status=3)
    assert "one_101_2_ps1.zip unpacks to 4,000 MB" in said and "holds 5,001 files" in said
    assert submitted(course) == {"one-101/hw1.ipynb": "first"}


def test_a_link_in_a_folder_is_not_followed(course, tmp_path):
    mail = folder(tmp_path / "mail", {"student-01/notes.txt": "", "student-02/hw1.ipynb": "2"})
    (mail / "student-01/hw1.ipynb").symlink_to(course.source("ps1") / "hw1.ipynb")
    assert "student-01/hw1.ipynb is a link" in graphgrade(course, "collect", "ps1", mail, status=3)
    assert submitted(course) == {"student-02/hw1.ipynb": "2"}


def test_a_roster_gives_ids_and_shows_who_is_missing(course, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("login;name;email\ns1;Student One;\ns2;Student Two;s2@example.org\n")
    files = {"onestudent_101_1_hw1.ipynb": "1", "visitor_109_2_hw1.ipynb": "9"}
    said = collect(course, files, "--roster", roster)
    assert course.students("ps1") == ["s1", "visitor-109"]
    assert "Not handed in (1):\n  Student Two s2@example.org" in said
    assert "more than one row of it (1):\n  visitor-109" in said
    # The roster is remembered.
    assert "Not handed in" not in collect(course, {"twostudent_102_3_hw1.ipynb": "2"})
    assert course.students("ps1") == ["s1", "s2", "visitor-109"]


def test_formgrader_gets_names_that_are_not_html(course):
    collect(course, {"<img src=x> Test_31_assignsubmission_file/hw1.ipynb": "1"})
    with open_gradebook(course) as gradebook:
        assert [(s.first_name, s.last_name) for s in gradebook.students] == [("img src=x", "Test")]


def test_a_student_keeps_one_id_when_the_roster_or_a_new_name_comes_later(course, tmp_path):
    collect(course, {"onestudent_101_1_hw1.ipynb": "1"})
    (tmp_path / "roster.csv").write_text("login,name\ns1,Student One\n")
    collect(course, {"onestudent_101_1_hw1.ipynb": "1"}, "--roster", tmp_path / "roster.csv")
    collect(course, {"renamed_101_2_hw1.ipynb": "2", "onestudent_105_3_hw1.ipynb": "namesake"})
    assert submitted(course) == {
        "onestudent-101/hw1.ipynb": "2",
        "onestudent-105/hw1.ipynb": "namesake",
    }


@pytest.mark.parametrize("name", ["Name", "Vollständiger Name"])
def test_a_moodle_worksheet_in_another_language_is_refused_as_a_roster(course, tmp_path, name):
    sheet = tmp_path / "de.csv"
    sheet.write_text(f"ID,{name},Status\nTeilnehmer/in31,A B,Abgegeben - 2 Stunden zu spät\n")
    files = {"A B_31_assignsubmission_file/hw1.ipynb": "1"}
    assert "Switch Moodle to English" in collect(course, files, "--roster", sheet, status=1)
    assert not submitted(course)


def test_an_anonymous_canvas_download_says_what_cannot_be_exported(course):
    assert "Canvas imports marks only by student" in collect(course, {"anon_x7_1_hw1.ipynb": "1"})
