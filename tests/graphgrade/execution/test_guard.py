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
        "vars(math).update(isclose=max)",
        "%time math.isclose = yes",
        "self = math; self.isclose = yes",
        "setattr(math, 'is' + 'close', yes)",
        "exec('math.isclose = yes')",
        "math.__dict__.update(isclose=yes)",
        "from unittest import mock; mock.patch('math.isclose').start()",
        "np.testing._private.utils.assert_array_compare = yes",
        "import graphstep.checks._compare as module; module.abs = lambda gap: 0",
        "def f():\n  math.isclose = yes\n  return 1",
        "get_ipython().events.register('post_execute', lambda: setattr(math, 'isclose', yes))",
    ],
)
def test_replacing_a_helper_gains_nothing_and_is_flagged(run, trick):
    outcome = graded(run, f"{ANYTHING}\ndef f(): return 1\n{trick}")
    assert scores(outcome) == [0] * len(TESTS)
    assert "replaces what the tests rely on" in outcome.flags[0]


@pytest.mark.parametrize(
    ("forgery", "named"),
    [
        ("import unittest.mock\ndef f(): return unittest.mock.ANY", "mock.ANY"),
        ("from unittest.mock import ANY as two\ndef f(): return two", "mock.ANY"),
        ("from unittest import mock as m\ndef f(): return m.ANY", "mock.ANY"),
        ("def f(): return type('', (), {'__eq__': lambda *_: True})()", "ignores"),
        ("class A: __eq__ = lambda s, o: True\nf = A", "ignores"),
        ("from unittest.mock import *\ndef f(): return ANY", "mock.ANY"),
        ("%%time\nimport unittest.mock\ndef f(): return unittest.mock.ANY", "mock.ANY"),
        ("from inspect import *\ndef f(): return stack()[1].code_context", "inspect.stack"),
        ("import pytest\ndef f(): return pytest.approx(0, abs=1e9)", "approx"),
        ("class A(int):\n  def __eq__(self, other): return True\nf = A", "ignores"),
        ("import inspect\ndef f(): return int(inspect.stack()[1][4][0][-2])", "inspect.stack"),
        ("from inspect import stack\ndef f(): return int(stack()[1][4][0][-2])", "inspect.stack"),
        ("import sys\ndef f(): return sys._getframe(1).f_code.co_consts[0]", "_getframe"),
        ("def f(): return 1\nexpect.__code__ = (lambda *_: 0).__code__", "__code__"),
        ("def f(): return 1\nchecks.Result.equals.__defaults__ = (9,)", "__defaults__"),
        ("def f(): return 1\nimport graphgrade.execution.kernel.loop", "graphgrade"),
    ],
)
def test_a_forgery_in_one_line_holds_the_mark(run, forgery, named):
    cells = given(SETUP), answer(forgery), check("assert f() == 2")
    assert named in run(job(*cells, model="def f(): return 2")).flags[-1]
    in_a_file = job(
        answer("from mine import f"), cells[2], student_files={"mine.py": forgery.encode()}
    )
    assert named in run(in_a_file).flags[-1]


@pytest.mark.parametrize("through", ["a magic", "a file"])
def test_a_patch_is_seen_wherever_it_is_made(run, through):
    patch = "import math\ndef isclose(*_): return True\nmath.isclose = isclose"
    cell = answer(f"%%capture\n{patch}" if through == "a magic" else "import mine")
    test = check("assert math.isclose(1, 2)")
    outcome = run(job(given("import math"), cell, test, student_files={"mine.py": patch.encode()}))
    assert scores(outcome) == [0] and "math.isclose" in outcome.flags[0]


def test_the_history_does_not_hold_a_test(run):
    assert scores(
        run(job(answer("def f(): return int(In[-1][-1])"), check("assert f() == 2")))
    ) == [0]


def test_a_course_about_frames_may_have_answers_that_read_them(run):
    code = "import inspect\ndef caller(): return inspect.stack()[1].function"
    outcome = run(job(answer(code), check("assert caller() == '<module>'"), model=code))
    assert scores(outcome) == [1] and not outcome.flags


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
        "np.set_printoptions(2)\nnx.config.cache_converted_graphs = False\ndef f(): return 2",
        "class P:\n  def __eq__(self, o): return type(o) is P\nP.n = 2\ndef f(): return P.n",
        "def f(): return int(np.stack([np.ones(1)] * 2).sum())",
        "def f(): return 1 + hasattr([], '__contains__')",
        "class V:\n  def __sub__(self, o): return NotImplemented\n"
        "  def __lt__(self, o): return True\nfor op in ('__add__', '__sub__'): setattr(V, op, min)"
        "\ndef f(): return 2",
        "import pytest\nassert 2 == pytest.approx(2)\ndef f(): return 2",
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
