import pytest
from nbformat import v4

from graphgrade.errors import GraphgradeError
from graphgrade.release.publish import generate_without_leaks
from graphgrade.settings import read_settings
from tests.graphgrade import damage
from tests.graphgrade import helpers as h


def check(course):
    return generate_without_leaks(course, "ps1", read_settings(course))


def with_test(tmp_path, begin, end, config=""):
    source = f"assert add(1, 2) == 3\n{begin}\nassert add(2, 2) == 4\n{end}"
    nb = damage.delete(damage.edit(h.tiny_notebook(), "add-test", source), "mean-test")
    return h.tiny_course(tmp_path, hw1=nb, config=config)


@pytest.mark.parametrize(
    ("begin", "end", "line"),
    [
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST", 2),
        ("# begin hidden tests", "# end hidden tests", 2),
        ("### BEGIN_HIDDEN_TESTS", "### END_HIDDEN_TESTS", 2),
        ("### BEGIN  HIDDEN TESTS", "### END HIDDEN TESTS", 2),
        ("### BEIGN HIDEN TESTS", "### END HIDDEN TESTS", 2),
        ("### START HIDDEN TESTS", "### STOP HIDDEN TESTS", 2),
        ("### BEGIN HIDDEN", "### END HIDDEN", 2),
        ("### HIDDEN TEST", "", 2),
        ("### BEGIN HIDDEN TESTS", "", 2),
        ("", "### END HIDDEN TESTS", 4),
        ("### BEGIN HIDDEN TESTS", "### END HIDDEN TEST", 4),
        ("### BEGIN SOLUTION", "### END SOLUTION", 2),
        ("### BEGIN SOLUTON", "### END SOLUTON", 2),
        ("=== BEGIN MARK SCHEME ===", "=== END MARK SCHEME ===", 2),
    ],
)
def test_a_faulty_marker_is_refused_with_its_place(tmp_path, begin, end, line):
    place = rf"source/ps1/hw1.ipynb, cell 4 \(add-test\), line {line}:"
    with pytest.raises(GraphgradeError, match=place):
        check(with_test(tmp_path, begin, end))


def test_ordinary_words_are_not_markers(tmp_path):
    nb = h.tiny_notebook()
    nb.cells += [
        h.text_cell("prose", "## Solution\nThe solution\nHidden tests\nBegin\n## A solution\nEND"),
        v4.new_code_cell("# Hidden tests\n# find solution\n# end\nend_solution = 1", id="code"),
    ]
    assert check(h.tiny_course(tmp_path, hw1=nb)).points == 9


def test_a_courses_own_markers_are_used(tmp_path):
    config = "c.ClearHiddenTests.begin_test_delimeter = 'OPEN SECRET PART'"
    released = check(with_test(tmp_path, "# OPEN SECRET PART", "# END HIDDEN TESTS", config))
    assert b"add(2, 2)" not in released.release_files()["hw1.ipynb"]
    with pytest.raises(GraphgradeError, match="Did you mean 'OPEN SECRET PART'"):
        check(with_test(tmp_path, "# open secret part", "# END HIDDEN TESTS", config))


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("solution.py", "x = 1", "its name"),
        ("Answers/q1.txt", "42", "its name"),
        ("hw1.ipynb.bak", "{}", "spare copy"),
        ("hw1.html", "<span>### BEGIN SOLUTION</span>", "holds 'BEGIN SOLUTION'"),
        ("scratch.py", "def add(a, b):\n  return a+b", "hidden part of hw1/add"),
        ("t.py", "assert math.isclose(mean([17, 19, 24]), 20)", "hidden part of hw1/mean-test"),
        ("hw1-Copy1.ipynb", v4.writes(h.tiny_notebook()), "spare copy"),
        (
            "Untitled.ipynb",
            v4.writes(
                h.notebook(v4.new_code_cell("def mean(values): return sum(values)/len(values)"))
            ),
            "hidden part of hw1/mean",
        ),
    ],
    ids=lambda value: value[:16],
)
def test_a_stray_solution_file_is_refused_by_name(tmp_path, name, text, reason):
    course = h.tiny_course(tmp_path)
    (course.source("ps1") / name).parent.mkdir(exist_ok=True)
    (course.source("ps1") / name).write_text(text)
    with pytest.raises(GraphgradeError, match=f"source/ps1/{name} would go to students.*{reason}"):
        check(course)


def test_support_files_and_allowed_ones_are_released(tmp_path):
    course = h.tiny_course(tmp_path, config="c.Graphgrade.allowed_files = ['answers.*']")
    names = {"answers.csv", "console.py", "resolution.txt"}
    for name in [*names, "stale.pyc"]:
        (course.source("ps1") / name).write_text("def plus(a, b):\n    return a + b")
    assert set(check(course).files) == names


def test_a_picture_in_a_model_answer_is_refused(tmp_path):
    nb = damage.edit(h.tiny_notebook(), "why", "![proof](attachment:proof.png)")
    h.cell_named(nb, "why").attachments = {"proof.png": {"image/png": "AAAA"}}
    with pytest.raises(GraphgradeError, match="cell why: the model answer's attachment proof.png"):
        check(h.tiny_course(tmp_path, hw1=nb))


@pytest.mark.parametrize(
    ("name", "cell", "reason"),
    [
        ("solution_plot.png", None, None),
        ("solution.png", "title", None),
        ("solution.png", None, "its name suggests"),
        ("proof.png", "why", "only a model answer shows it"),
    ],
)
def test_a_picture_is_judged_by_who_shows_it(tmp_path, name, cell, reason):
    nb = damage.edit(h.tiny_notebook(), cell, f"![]({name})") if cell else h.tiny_notebook()
    course = h.tiny_course(tmp_path, hw1=nb)
    (course.source("ps1") / name).write_bytes(b"\x89PNG")
    if reason:
        with pytest.raises(GraphgradeError, match=reason):
            check(course)
    else:
        assert name in check(course).files


def test_old_cell_metadata_names_the_remedy(tmp_path):
    nb = h.tiny_notebook()
    h.cell_named(nb, "add").metadata.nbgrader.schema_version = 1
    with pytest.raises(GraphgradeError, match="nbgrader update source"):
        check(h.tiny_course(tmp_path, hw1=nb))
