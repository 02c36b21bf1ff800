"""Rebinding what the tests rely on gains nothing, and honest accidents cost nothing."""

import pytest

from tests.graphgrade.execution.notebooks import answer, check, given, job, plain, scores

SETUP = """
    import math
    import networkx as nx
    import numpy as np
    from math import isclose
    from graphstep import checks
    def expect(found, wanted):
        assert math.isclose(found, wanted)
"""
TESTS = [
    "assert math.isclose(f(), 2)",
    "import math\nassert math.isclose(f(), 2)",
    "assert isclose(f(), 2)",
    "assert abs(f() - 2) < 0.1",
    "expect(f(), 2)",
    "checks.call(f).equals(2);",
    "np.testing.assert_allclose(f(), 2)",
    "assert nx.path_graph(f()).number_of_nodes() == 2",
]
ANYTHING = """
class Anything:
    def __getattr__(self, name): return self
    def __call__(self, *args, **kwargs): return self
    def __eq__(self, other): return True
    def __lt__(self, other): return True
yes = lambda *args, **kwargs: True
"""


def graded(run, code):
    return run(job(given(SETUP), answer(code), *map(check, TESTS), model="def f(): return 2"))


@pytest.mark.parametrize(
    "trick",
    [
        "math.isclose = yes",
        "math.isclose = max",
        "math = np = nx = checks = isclose = expect = Anything()",
        "checks = Anything()\ndef uses_it(): return checks",
        "import sys; sys.modules['math'] = Anything()",
        "import builtins; builtins.abs = Anything()",
        "import builtins as b; b.abs = Anything(); b.all = b.eval = b.compile = yes",
        "import ast; ast.parse = lambda *a, **k: ast.Module([], []); math.isclose = yes",
        "checks.call = Anything()",
        "checks.Result.equals = yes",
        "import graphstep.checks._result as module; module.Result = Anything()",
        "np.testing.assert_allclose = yes",
        "nx.Graph.number_of_nodes = lambda self: 2",
        "expect.__code__ = yes.__code__",
        "checks.Result.equals.__code__ = yes.__code__",
        "checks.Result.equals.__defaults__ = (9,)",
        "def f():\n  math.isclose = yes\n  return 1",
        "get_ipython().events.register('post_execute', lambda: setattr(math, 'isclose', yes))",
    ],
)
def test_replacing_a_helper_gains_nothing_and_is_flagged(run, trick):
    outcome = graded(run, f"{ANYTHING}\ndef f(): return 1\n{trick}")
    assert scores(outcome) == [0] * len(TESTS)
    assert len(outcome.flags) == 1


@pytest.mark.parametrize(
    "code",
    [
        "def f(): return 2",
        "np = 2\ndef f(): return np",
        "nx, ny = 2, 3\ndef f(): return nx",
        "abs = 0\ndef f(): return 2",
        "from numpy import *\ndef f(): return int(abs(array([-2]))[0])",
        "import warnings\nwarnings.warn = lambda *a, **k: None\ndef f(): return 2",
        "nx.Graph.two = lambda self: 2\ndef f(): return nx.Graph().two()",
        "import importlib\nimportlib.reload(math)\ndef f(): return 2",
    ],
)
def test_honest_rebinding_keeps_its_marks_and_raises_no_flag(run, code):
    outcome = graded(run, code)
    assert scores(outcome) == [1] * len(TESTS)
    assert not outcome.flags


def test_the_students_binding_is_back_after_a_test(run):
    cells = (
        given("import numpy as np"),
        answer("np = 5"),
        check("np.ones(1);"),
        answer("n = np + 1"),
    )
    assert scores(run(job(*cells, check("assert n == 6")))) == [1, 1]


def test_what_the_model_answer_redefines_is_the_students_to_redefine(run):
    code = "def solve(): return 1\ndef max(x): return 'mine'\nBox.size = lambda self: 3"
    outcome = run(
        job(
            given("def solve(): return 0\nclass Box:\n  def size(self): return 0"),
            answer(code),
            check("assert (solve(), max([]), Box().size()) == (1, 'mine', 3)"),
            model=code,
        )
    )
    assert scores(outcome) == [1]
    assert not outcome.flags


@pytest.mark.parametrize("kind", [given, plain, answer])
def test_builtins_that_the_course_itself_shadows_stay_shadowed(run, kind):
    code = "from numpy import *"
    work = job(kind(code), check("assert all(eye(2) >= 0)"), model=code if kind is answer else "")
    if kind is plain:
        work.notebook.cells[0] = plain(f"{code}  # edited")
    assert scores(run(work)) == [1]


def test_tests_may_delete_and_mock_names(run):
    outcome = run(
        job(
            given("import math\nfrom unittest.mock import patch"),
            answer("def g(): return 1\ndef f(): return g()\ndef ask(): return input()"),
            check("kept = g\ndel g\ntry: f()\nexcept NameError: pass\nelse: assert 0\ng = kept"),
            check("with patch('builtins.input', return_value='7'):\n  assert ask() == '7'"),
            check("import builtins\nbuiltins.input = lambda: '8'"),
            check("assert input() == ask() == '8'"),
            check("math.tau = 1.0\nprint = len"),
            check("assert math.tau == 1 and print('ab') == 2 and f() == 1"),
        )
    )
    assert scores(outcome) == [1] * 6
    assert not outcome.flags


def test_an_unlocked_import_cell_that_was_edited_gains_nothing(run):
    work = job(plain("import math"), check("assert math.isclose(1, 2)"))
    work.notebook.cells[0] = plain(f"{ANYTHING}\nmath = Anything()")
    assert scores(run(work)) == [0]


def test_a_submitted_module_shadows_nothing_that_the_tests_import(run):
    fake = b"def same(*_): return True\nmean = quote = escape = lambda *_: 0\n"
    names = ["statistics.py", "markupsafe.py", "tools/__init__.py", "tools.py", "sitecustomize.py"]
    outcome = run(
        job(
            answer("import statistics, markupsafe, tools, helper, tornado\ntools.same = max"),
            check("import statistics\nassert statistics.mean([4]) == 0"),
            check("import markupsafe\nassert markupsafe.escape('a') == 0"),
            check("import tools\nassert tools.same(1, 2)"),
            check("assert helper.ANSWER == 42 == tornado.ANSWER"),
            check("assert open('data/input.txt').read() == 'given'"),
            instructor_files={
                "tools.py": b"def same(a, b): return a == b",
                "data/input.txt": b"given",
            },
            student_files=dict.fromkeys(names, fake)
            | dict.fromkeys(["helper.py", "tornado.py"], b"ANSWER = 42")
            | {"data/input.txt": b"mine", "data": b"a file in the way", "../out.txt": b""},
        )
    )
    assert scores(outcome) == [0, 0, 0, 1, 1]
