"""A demonstration is skipped only when no mark can depend on it."""

import pytest
from nbformat import v4

from graphgrade.execution._skipping import SKIP_IF_UNUSED, cells_to_run
from tests.graphgrade import helpers as h

DEMOS = {
    "make": "import statistics\nsizes = [1]",
    "grow": "sizes.append(2)",
    "total": "total = sum(sizes)",
    "plot": "x = 3\nprint(x)",
}
SIZES = ["make", "grow", "total"]


def demo(name, source):
    return v4.new_code_cell(source, id=name, metadata={"tags": [SKIP_IF_UNUSED]})


@pytest.mark.parametrize(
    ("answer", "running"),
    [
        ("def f(x):\n    sizes = [x]\n    return sizes", []),
        ("def f(model):\n    model.eval()", []),
        ("%matplotlib inline\nimport math", []),
        ("def f():\n    return x", ["plot"]),
        ("x = x + 1", ["plot"]),
        ("if True:\n    x += 1", ["plot"]),
        ("del x", ["plot"]),
        ("%time y = x", ["plot"]),
        ("y = await g(x)", ["plot"]),
        ("class A:\n    def f(self):\n        return [total for _ in range(2)]", SIZES),
        ("def f():\n    return sizes", SIZES),
        ("def f(v):\n    return statistics.mean(v)", ["make"]),
        ("def f():\n    global cache\n    cache = 1", list(DEMOS)),
        ("def f():\n    return globals()['x']", list(DEMOS)),
    ],
)
def test_a_demonstration_runs_if_the_students_code_may_use_it(answer, running):
    notebook = h.notebook(
        *(demo(*each) for each in DEMOS.items()),
        h.answer_cell("f", answer),
        h.graded_cell("f-test", 1, "for x in (1, 2):\n    assert f(x)"),
    )
    assert [cell.id for cell in cells_to_run(notebook.cells).values()] == [*running, "f", "f-test"]


SCOPED = "@checks.test('f')\ndef _(f):\n    assert f() == 1"


@pytest.mark.parametrize("test", ["assert f() == 1", SCOPED])
@pytest.mark.parametrize(
    ("given", "change", "answer"),
    [
        ("table = {}", "table['a'] = 1", "def f(): return table['a']"),
        ("table = {}", "table.update(a=1)", "def f(): return table['a']"),
        ("table = {}\nview = table", "view['a'] = 1", "def f(): return table['a']"),
        ("table = {}\ndef put(): table['a'] = 1", "put()", "def f(): return table['a']"),
        ("table = {}\ndef get(): return table['a']", "table['a'] = 1", "def f(): return get()"),
        ("", "f()", "seen = []\ndef f():\n    seen.append(0)\n    return len(seen) - 1"),
    ],
)
def test_a_demonstration_that_changes_data_in_place_runs(given, change, answer, test):
    cells = [h.setup_cell("given", given), h.answer_cell("f", answer), demo("change", change)]
    cells += [demo("plot", "print(3)"), h.graded_cell("f-test", 1, test)]
    assert [cell.id for cell in cells_to_run(cells).values()][-3:] == ["f", "change", "f-test"]


@pytest.mark.parametrize(("test", "runs"), [("assert f() == 1", True), (SCOPED, False)])
def test_a_demonstration_that_seeds_a_library_runs_unless_the_tests_seed_it(test, runs):
    cells = [h.setup_cell("given", "import random"), demo("seed", "random.seed(3)")]
    cells += [
        h.answer_cell("f", "def f(): return random.randint(0, 9)"),
        h.graded_cell("t", 1, test),
    ]
    assert (1 in cells_to_run(cells)) == runs


def test_an_answer_that_leans_on_a_demonstration_keeps_its_marks(tmp_path):
    source = h.tiny_notebook()
    source.cells.insert(2, demo("show", "from operator import add as plus\nprint('shown')"))
    course = h.tiny_course(tmp_path, hw1=source)
    h.graphgrade(course, "release")
    h.submit(course, "alone", h.answered(course, add=h.RIGHT["add"]))
    h.submit(course, "leans", h.answered(course, add="def add(a, b):\n    return plus(a, b)"))
    edited = h.answered(course, add=h.RIGHT["add"], show="print('shown', 'again')")
    h.submit(course, "edited", edited)
    h.graphgrade(course, "grade", "ps1")
    assert h.scores(course) == {"alone": 2, "leans": 2, "edited": 2}
    graded = {
        name: h.read(course.autograded("ps1", name) / "hw1.ipynb") for name in h.scores(course)
    }
    ran = {name for name, notebook in graded.items() if h.cell_named(notebook, "show").outputs}
    assert ran == {"leans", "edited"}
