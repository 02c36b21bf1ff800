import base64

import pytest
from bs4 import BeautifulSoup
from nbformat import from_dict, v4

from tests.graphgrade import helpers
from tests.graphgrade.helpers import RIGHT, WRONG, answered, graphgrade, submit

PICTURE = base64.b64encode(b"a saved figure").decode()
SPY = """\
from IPython.display import SVG, display
print("before the tests")
display(SVG("<svg xmlns='http://www.w3.org/2000/svg'/>"))
seen, handle = [], display("nothing yet", display_id=True)
def add(a, b):
    seen.append(f"spied {a} {b}".upper())
    print(seen)
    handle.update(seen)
    if a < 0:
        raise ValueError(seen)
    return a + b
"""
SCRIPTED = "Since $\\frac{a}{b}$ ![plot](plot.png) <script>alert(1)</script>"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    source = helpers.tiny_notebook()
    scheme = "Plot it.\n=== BEGIN MARK SCHEME ===\nOne mark an axis.\n=== END MARK SCHEME ==="
    source.cells.append(helpers.task_cell("plot", 1, scheme))
    config = "from graphgrade.nbgrader_hooks import use_graphgrade\nuse_graphgrade(c)"
    course = helpers.tiny_course(tmp_path_factory.mktemp("feedback"), config=config, hw1=source)
    graphgrade(course, "release")

    submit(course, "wrong", answered(course, **WRONG, why=SCRIPTED))
    (course.submitted("ps1", "wrong") / "plot.png").write_bytes(b"a file")
    spy = answered(course, add=SPY, mean=f"print(seen)\n{RIGHT['mean']}")
    saved = [
        v4.new_output("display_data", {"image/png": PICTURE}),
        v4.new_output("display_data", {"text/html": "<b onclick='alert(1)'>my table</b>"}),
    ]
    spy.cells.append(v4.new_code_cell("display(seen)", outputs=saved))
    spy.cells[-1].outputs.append(from_dict({"output_type": "broken"}))
    submit(course, "spy", spy)
    submit(course, "broken", answered(course)).write_text("{")
    graphgrade(course, "grade", "ps1", status=3)
    helpers.mark_by_hand(course, "wrong", "why", 1.5, "Say why $x_1$ is <b>not</b> needed.")
    submit(course, "new", answered(course))

    said = graphgrade(course, "feedback", "ps1", status=3)
    assert "3 of 4 students" in said and "No new page (1):\n  new: not graded" in said
    return course


def page(course, student, name="ps1"):
    text = (course.feedback("ps1", student) / f"{name}.html").read_text(encoding="utf-8")
    return BeautifulSoup(text, "html.parser")


def words(tag):
    return " ".join(tag.get_text(" ").split())


def test_marks_hints_and_comments_by_question(course):
    feedback = page(course, "wrong")
    assert words(feedback.select_one(".total")) == "1.5 / 10 so far"
    add, mean, why, plot = map(words, feedback.select("main > table tbody tr"))
    assert add == "add-test 0 / 2 A check failed, in a hidden test. Hint Try negatives."
    assert mean.startswith("mean-test 0 / 3 A check failed. assert math . isclose")
    assert why == "why 1.5 / 4 Marker's comment Say why x 1 is <b>not</b> needed."
    assert plot.endswith("Not marked yet.")


@pytest.mark.parametrize("student", ["wrong", "spy", "broken"])
def test_nothing_hidden_is_shown_and_nothing_runs_or_is_fetched(course, student):
    feedback = page(course, student)
    for secret in ("-40", "17, 19", "SPIED -", "HIDDEN", "commutes", "an axis", "sum(values) /"):
        assert secret not in feedback.main.text.replace("fsum", "")
    assert not feedback.select("script, link, iframe, [onclick]")
    assert all(image["src"].startswith("data:image/") for image in feedback.select("img"))


def test_maths_figures_and_safe_outputs_are_shown(course):
    wrong, spy = page(course, "wrong"), page(course, "spy")
    assert wrong.select("math mfrac")
    assert wrong.img["src"] == f"data:image/png;base64,{base64.b64encode(b'a file').decode()}"
    drawn, saved = (image["src"] for image in spy.select(".output img"))
    assert drawn.startswith("data:image/svg+xml") and saved.endswith(PICTURE)
    assert [words(output) for output in spy.select(".output") if not output.img] == [
        "before the tests",
        "'nothing yet'",
        "my table",
    ]


def test_a_broken_submission_gets_no_total(course):
    feedback = page(course, "broken")
    assert words(feedback.select_one(".total")) == "No total yet"
    assert "hw1 was missing, or could not be read" in feedback.text


def test_nbgraders_own_command_writes_the_same_page(course):
    ours = page(course, "spy")
    helpers.run(course.root, "nbgrader", "generate_feedback", "ps1", "--student=spy", "--force")
    assert page(course, "spy", "hw1") == ours
    graphgrade(course, "feedback", "ps1", status=3)


def test_the_output_of_a_hidden_part_of_a_read_only_cell_is_not_shown(tmp_path):
    source = helpers.tiny_notebook()
    hidden = "\n### BEGIN HIDDEN TESTS\nprint('CASE', 7919)\n### END HIDDEN TESTS"
    helpers.cell_named(source, "setup").source += hidden
    config = "c.ClearHiddenTests.enforce_metadata = False"
    course = helpers.released_course(tmp_path, hw1=source, config=config)
    submit(course, "s01", answered(course))
    graphgrade(course, "grade", "ps1")
    graphgrade(course, "feedback", "ps1")
    assert "CASE 7919" in (course.autograded("ps1", "s01") / "hw1.ipynb").read_text()
    assert "7919" not in page(course, "s01").text
