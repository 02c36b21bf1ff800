import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphgrade.collect._roster import read_roster
from graphgrade.errors import GraphgradeError
from graphgrade.gradebook.people import Person, folder_name, match

CLASS = [Person("007", "Zoë Smith, Jr.", "a@example.org"), Person("NA", "Student Two")]


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return read_roster(tmp_path / "roster.csv")


def roster(*file):
    return [row.person for row in read(*file).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'id,name,email\n007,"Zoë Smith, Jr.",a@example.org\nNA,Student Two,\n',
        "E-mail;Full Name;Student_ID\r\na@example.org;Zoë Smith, Jr.;007\r\n;Student Two;NA\r\n;;",
        "Class, week 1\n\nID\tNAME\tEmail\n007\tZoë Smith, Jr.\ta@example.org\nNA\tStudent Two",
        'Login, First name, Surname, Email\n007, Zoë, "Smith, Jr.", a@example.org\nNA,Student,Two',
    ],
)
def test_a_roster_reads_the_same_however_it_is_saved(tmp_path, text, encoding):
    assert roster(tmp_path, text, encoding) == CLASS


def test_a_canvas_gradebook_is_a_roster(tmp_path):
    text = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Colab 1 (4321)\n"
        "    Points Possible,,,,,20\n"
        '"One, Student",101,9001,s1,A,\n'
        '"Student, Test",999,,abcdef,A,\n'
    )
    assert roster(tmp_path, text) == [Person("s1", "One, Student", canvas_id="101")]
    assert read(tmp_path, text).points == {"Colab 1 (4321)": 20}


def test_a_moodle_worksheet_is_a_roster_with_lateness(tmp_path):
    text = (
        "Identifier,Full name,Email address,Status,Grade\n"
        "Participant 31,Student One,s1@example.org,Submitted for grading - 1 day 2 hours late,\n"
        "Participant 32,Student Two,,No submission - Assignment is overdue by: 3 days,\n"
    )
    assert roster(tmp_path, text) == [
        Person("", "Student One", "s1@example.org", moodle_id="31"),
        Person("", "Student Two", moodle_id="32"),
    ]
    assert [row.status.seconds_late for row in read(tmp_path, text).rows] == [26 * 3600, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("s1,Student One\n", "no header"),
        ("", "no header"),
        ("id,name\n", "lists no students"),
        ("id,name\ns1,Smith, Jr.\n", "line 2: 3 cells under 2 headings"),
        ("id,name\ns1,Student One\nS1,Student Two\n", "lines 2 and 3 have the same id"),
    ],
)
def test_a_doubtful_roster_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(GraphgradeError, match=message):
        roster(tmp_path, text)


def test_canvas_names_match_the_roster_but_namesakes_are_not_guessed():
    zoe, lee, other = (
        Person(name=name, canvas_id=number)
        for name, number in [("smithjrzoe", "1"), ("leestudent", "2"), ("leestudent", "3")]
    )
    assert match([zoe, lee, other], [*CLASS, Person("s3", "Student Lee")]) == {zoe: CLASS[0]}
    assert match([lee], [Person("s3", "Student Lee"), Person("s4", "Student Lee")]) == {}
    assert match([lee], [Person("s3", "Student Lee", canvas_id="8")]) == {}


@given(st.text())
def test_any_text_gives_an_id_that_is_one_plain_folder(text):
    name = folder_name(text)
    assert name[0].isalnum() and not set(name) & set("/\\*?[]+ \0") and len(name.encode()) < 255


@pytest.mark.parametrize("points", ["1000", "1,000.00", "1.000,00", "1 000,00"])
def test_a_canvas_gradebook_as_a_spreadsheet_saves_it(tmp_path, points):
    text = f"Student;ID;SIS Login ID;PS1\nPoints Possible;;;{points}\nOne;101.0;s1;\nTotal;;;5\n"
    assert roster(tmp_path, text) == [Person("s1", "One", canvas_id="101")]
    assert read(tmp_path, text).points == {"PS1": 1000}
