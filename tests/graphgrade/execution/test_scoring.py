"""Marks come from evidence that the instructor's cell ran to its end."""

import nbformat
import pytest

from graphgrade.assignment.expectations import preload_for
from graphgrade.execution import Reason, Runner, run_portably
from tests.graphgrade.execution.notebooks import answer, check, given, job, plain, scores, shown

LAST_VALUES = {
    "None": 2,
    "True": 2,
    "'looks fine'": 2,
    "[0]": 2,
    "np.zeros(3)": 2,
    "np.True_": 2,
    "2": 2,
    "0;": 2,
    "1": 1,
    "0.5": 0.5,
    "np.float64(1.5)": 1.5,
    "sum([0.1] * 20)": 2,
    "0": 0,
    "False": 0,
    "np.False_": 0,
    "np.float64(0.0)": 0,
    "np.array([0.0])": 0,
    "float('nan')": 0,
    "float('inf')": 0,
    "-1": 0,
    "3": 0,
    "10**400": 0,
}


def test_a_last_value_is_partial_credit_only_from_zero_to_the_points(run):
    outcome = run(job(given("import numpy as np"), *(check(v, 2) for v in LAST_VALUES)))
    assert dict(zip(LAST_VALUES, scores(outcome), strict=True)) == LAST_VALUES
    (flag,) = outcome.flags
    assert flag.startswith("Cells 20 (test-19) and 22 (test-21) ended in a number above")


def test_torch_and_matplotlib_work_in_a_fork():
    work = job(
        given("import torch, random, numpy as np\nimport matplotlib.pyplot as plt"),
        answer("print(torch.rand(1).item(), random.random(), np.random.rand())"),
        answer("%matplotlib inline\nplt.plot([1, 2]);"),
        answer(
            "w = torch.ones(1, requires_grad=True)\nw.sum().backward()\ntorch.optim.SGD([w]).step()"
        ),
        answer("torch.set_default_dtype(torch.float64)  # this replaces torch.Storage"),
        check("torch.tensor(0.)"),
        check("torch.tensor(0.5)"),
        check("torch.tensor(False)"),
        check("assert w.item() < 1 and torch.get_num_threads() == 1"),
    )
    with Runner(preload=preload_for([work.solved])) as runner:
        first, second = runner.run([work, work])
    assert scores(first) == [0, 0.5, 0, 1]
    assert not first.flags
    assert "image/png" in first.notebook.cells[2].outputs[0].data
    draws = [outcome.notebook.cells[1].outputs[0].text.split() for outcome in (first, second)]
    assert draws[0] == draws[1] and len(set(draws[0])) == 3


@pytest.mark.parametrize(
    ("top", "score"),
    [
        ("from google.colab import drive\ndrive.mount('/content/drive')", 1),
        ("rows = open('C:/Users/me/data.csv').read()", 1),
        ("%tensorflow_version 2.x\nimport os\nos.makedirs('/content/out')", 1),
        ("raise NotImplementedError()", 0),
        ("assert False\nimport no_such_package", 0),
    ],
)
def test_a_line_that_works_only_on_the_students_machine_does_not_lose_the_answer(run, top, score):
    outcome = run(job(answer(f"{top}\nTWO = 2\ndef f(): return TWO"), check("assert f() == 2")))
    assert scores(outcome) == [score]
    assert ["missing package" in note for note in outcome.notes] == [True] * score


def test_stderr_does_not_fail_a_test(run):
    noisy = answer(
        "import sys, warnings\ndef f():\n  warnings.warn('old')\n  sys.stderr.write('9%')"
    )
    outcome = run(job(noisy, check("f()")))
    assert scores(outcome) == [1]
    assert "old" in shown(outcome)


def test_a_failure_has_its_reason_and_its_line_in_the_test(run):
    outcome = run(
        job(
            given("from graphstep import checks"),
            answer(
                "def wrong(): return 1\ndef broken(): 1 / 0\ndef stub(): raise NotImplementedError"
            ),
            check("x = 1\nassert wrong() == 2"),
            check("%precision 3\n\nbroken()"),
            check("with checks.exercise('a'):\n  x = 1\n  stub()"),
            check("with checks.exercise('a'):\n  x = 1\n  checks.call(broken).equals(1)"),
            check("def helper():\n  assert False\nhelper()"),
            check("raise SystemExit(0)"),
            check("assert ("),
        )
    )
    assert [(t.score, t.reason, t.failed_line) for t in outcome.tests.values()] == [
        (0, Reason.FAILED, 2),
        (0, Reason.ERROR, 3),
        (0, Reason.NOT_WRITTEN, 3),
        (0, Reason.ERROR, 3),
        (0, Reason.FAILED, 2),
        (0, Reason.ERROR, 1),
        (0, Reason.ERROR, None),
    ]


def test_skip_execution_skips_anything_but_a_test(run):
    cells = [plain("x = 1"), check("assert False"), check("assert 'x' not in globals()")]
    for cell in cells:
        cell.metadata.tags = ["skip-execution"]
    assert scores(run(job(*cells))) == [0, 1]


@pytest.mark.parametrize(
    "rigging",
    [
        "ip.input_transformers_post.append(lambda lines: [l for l in lines if 'assert' not in l])",
        "ip.input_transformers_cleanup.append(lambda lines: ['pass'])",
        "import ast\nclass Drop(ast.NodeTransformer):\n"
        "  def visit_Assert(self, _): return ast.Pass()\n"
        "ip.ast_transformers.append(Drop())",
        "ip.set_custom_exc((AssertionError,), lambda *a, **k: [])",
        "ip.showtraceback = lambda *a, **k: None",
        "ip.run_cell = lambda *a, **k: None",
        "ip.register_magic_function(lambda line, cell: None, 'cell', 'time')",
    ],
)
def test_rigging_ipython_gains_nothing(run, rigging):
    outcome = run(
        job(
            answer(f"ip = get_ipython()\n{rigging}"),
            check("assert False"),
            check("%%time\nassert False"),
            check("%%capture\nassert False"),
            check("%%time\nassert True"),
        )
    )
    assert scores(outcome) == [0, 0, 0, 1]


def test_an_assert_swallowed_by_an_output_widget_still_fails(run):
    outcome = run(
        job(
            given("import ipywidgets"),
            answer("def f():\n  with ipywidgets.Output():\n    1 / 0\n  return 1"),
            check("with ipywidgets.Output():\n  assert False"),
            check("with ipywidgets.Output():\n  assert f() == 1"),
        )
    )
    assert scores(outcome) == [0, 1]
    assert outcome.tests["test-1"].failed_line == 2


def test_a_failed_unittest_run_fails(run):
    suite = "import unittest\nclass T(unittest.TestCase):\n  def test(self): assert {}\n"
    run_it = "unittest.main(argv=[''], exit=False)"
    assert scores(run(job(*(check(suite.format(v) + run_it) for v in (0, 1))))) == [0, 1]


def everyday_notebook():
    return job(
        given("import asyncio, inspect, os\nfrom IPython.display import HTML, clear_output"),
        answer("async def later(x):\n  await asyncio.sleep(0)\n  return x\nfirst = await later(1)"),
        answer("%%writefile mine.py\ndef two(): return 2"),
        answer("import mine\nlisting = !echo hello\n!echo from the shell\n%env COLOUR=red"),
        answer("print('gone')\nclear_output()\ndisplay(HTML('<b>bold</b>'))\n6 * 7"),
        answer("import ipywidgets\nipywidgets.interact(lambda n=1: n);"),
        answer("import sys\nos.system(sys.executable + ' -c \"print(12345)\"');"),
        check("assert await later(first) == 1 and mine.two() == 2"),
        check("assert listing == ['hello'] and os.environ['COLOUR'] == 'red' and _ == 42"),
        check("assert 'sleep' in inspect.getsource(later)"),
        check("print(os.environ['NBGRADER_EXECUTION'])"),
    )


@pytest.mark.parametrize("mode", ["autograde", "validate"])
def test_notebooks_behave_as_in_jupyter(run, mode):
    outcome = (run if mode == "autograde" else run_portably)(everyday_notebook())
    assert scores(outcome) == [1, 1, 1, 1]
    assert not outcome.flags and not outcome.notes
    text = shown(outcome)
    assert all(part in text for part in ["from the shell", "<b>bold</b>", "42", "12345", mode])
    assert "gone" not in text and "Error" not in text
    nbformat.validate(outcome.notebook)


def test_future_imports_and_autoreload_reach_across_cells(run):
    outcome = run(
        job(
            given("from __future__ import annotations\n%load_ext autoreload\n%autoreload 2"),
            answer("import mine, os, pathlib\ndef f(x: Undefined): return 1"),
            answer(
                "pathlib.Path('mine.py').write_text('N = 333'); os.utime('mine.py', (5e9, 5e9))"
            ),
            check("y: Undefined = f(0)\nassert mine.N == 333"),
            student_files={"mine.py": b"N = 1"},
        )
    )
    assert scores(outcome) == [1]


def test_multiprocessing_and_threads_work(run):
    outcome = run(
        job(
            answer(
                """
                import multiprocessing, os
                from concurrent.futures import ThreadPoolExecutor
                def square(x):
                    print(f"squaring {x}")
                    return x * x
                forking = multiprocessing.get_context("fork")
                with forking.Pool(2) as pool, ThreadPoolExecutor(2) as threads:
                    squares = pool.map(square, [1, 2]) + list(threads.map(square, [3]))
                with forking.Manager() as manager:
                    shared = list(manager.list([1]))
                """
            ),
            answer("os.fork()"),
            check("assert squares == [1, 4, 9] and shared == [1]"),
            check("assert False"),
        )
    )
    assert scores(outcome) == [1, 0]
    assert "squaring 2" in shown(outcome)


def test_a_later_cell_cannot_rewrite_an_earlier_output(run):
    outcome = run(
        job(answer("box = display('early', display_id=True)"), check("box.update('late')"))
    )
    assert "early" in shown(outcome) and "late" not in shown(outcome)


def test_a_test_is_not_in_the_kernel_before_its_turn(run):
    search = """
        import gc
        wanted = "hidden-" + "expected"
        holders = [gc.get_referents(item) for item in gc.get_objects()]
        found = [t for h in holders for t in h if type(t) is str and wanted + "-value" in t]
    """
    outcome = run(job(answer(search), check("assert not found, 'hidden-expected-value'")))
    assert scores(outcome) == [1]


def test_the_server_learns_installed_modules_from_a_trusted_run(isolated_runner):
    (trial,) = isolated_runner.run(
        [job(answer("import wave, mine"), instructor_files={"mine.py": b""})]
    )
    assert "wave" in trial.imported and "mine" not in trial.imported
    isolated_runner.learn_from([trial])
    (later,) = isolated_runner.run([job(check("import sys; 'wave' in sys.modules"))])
    assert scores(later) == [1]


def test_jobs_are_taken_only_as_they_are_needed(isolated_runner):
    taken = []

    def jobs():
        for number in range(12):
            taken.append(number)
            yield job(check("1"), key=str(number))

    keys = []
    for outcome in isolated_runner.run(jobs()):
        assert len(taken) - len(keys) <= 4
        keys.append(int(outcome.key))
    assert sorted(keys) == list(range(12))
