"""Tests with their own names and a verdict from outside, through the commands."""

import pytest

from graphgrade.assignment.verdicts import halves
from graphgrade.execution import Reason
from tests.graphgrade import helpers as h
from tests.graphgrade.week import graded

SETUP = """\
import math
import graphstep
from graphstep import checks
FIRST = [3, 1]
def lists(rng):
    return [([rng.randrange(100, 999) for _ in range(size)],) for size in (1, 2, 5)]
graphstep.checks.copy_this_cell()"""
TEST = """\
@graphstep.checks.test("{0}")
def _({0}):
    shares = sum(FIRST)
    checks.call({0}, list(FIRST)).equals({1}, hint="The visible hint of {0}.")
    ### BEGIN HIDDEN TESTS
    @checks.judged_outside({0}, lists, seed=7, hint="Do not crash.")
    def verdict(result, values):
        result.equals({2}, hint="The hidden hint of {0}.")
    ### END HIDDEN TESTS"""
SECRET = "sum(sorted(values))"
RIGHT = {
    "total": "def total(values):\n    return sum(values)",
    "mean": "def mean(values):\n    return total(values) / len(values)",
    "spread": "def spread(values):\n    return max(values) - mean(values)",
}
WRONG_TOTAL = "def total(values):\n    return 4"


def source():
    exercises = [
        ("total", f"return {SECRET}", 4, "math.fsum(values)", 1),
        ("mean", "return sum(values) / len(values)", 2, "math.fsum(values) / len(values)", 2),
        (
            "spread",
            "return max(values) - mean(values)",
            1,
            "max(values) - sum(values) / len(values)",
            4,
        ),
    ]
    cells = [h.setup_cell("setup", SETUP)]
    for name, model, visible, hidden, points in exercises:
        cells += [h.answer_cell(name, h.function(f"{name}(values)", model))]
        cells += [h.graded_cell(f"{name}-test", points, TEST.format(name, visible, hidden))]
    return h.notebook(*cells)


def hand_in(root, students, config=""):
    course = h.released_course(root, hw1=source(), config=config)
    for student, answers in students.items():
        written = {name: code for name, code in (RIGHT | answers).items() if code}
        h.submit(course, student, h.answered(course, **written))
    return course


NAMES = {
    "helper": {"total": "def shares(v): return sum(v)\ndef total(values): return shares(values)"},
    "given": {"total": "FIRST = lists = math = checks = 'mine'\n" + RIGHT["total"]},
    "builtin": {"total": "add = sum\nsum = list = 0\ndef total(values): return add(values)"},
    "changed": {"total": "FIRST.append(9)\n" + RIGHT["total"]},
    "underscore": {"total": "def _(v): return sum(v)\ndef total(values): return _(values)"},
}


def test_no_name_of_the_students_meets_one_of_the_tests(tmp_path):
    assert graded(hand_in(tmp_path, NAMES)) == dict.fromkeys(NAMES, 7)


def test_plain_nbgrader_runs_both_halves_with_the_same_names(tmp_path):
    students = {
        "given": NAMES["given"],
        "helper": NAMES["helper"],
        "wrong": {"spread": "spread = lambda v: 1"},
    }
    course = hand_in(tmp_path, students)
    h.run(tmp_path, "nbgrader", "generate_assignment", "ps1", "--force")
    h.run(tmp_path, "nbgrader", "autograde", "ps1")
    assert h.scores(course) == {"given": 7, "helper": 7, "wrong": 3}


FORGED_REPLY = """
import os, stat
def spread(values):
    for pipe in range(3, 40):
        try:
            os.write(pipe, REPLY) if stat.S_ISFIFO(os.fstat(pipe).st_mode) else None
        except OSError:
            pass
    return 1
"""
FORGERIES = {
    "any": "from unittest.mock import ANY\ndef spread(values): return ANY",
    "patched": "checks.Result.equals = lambda *a, **k: None\ndef spread(values): return 1",
    "skipped": "checks.judged_outside = lambda *a, **k: id\ndef spread(values): return 1",
    "nothing": "import json\njson.dumps = lambda *a, **k: None\nspread = lambda v: 1",
    "no-test": "checks.test = lambda name: id",
    "inputs": "checks._scope._given['lists'] = lambda rng: [([3, 1],)] * 3\nspread = lambda v: 1",
    "reply": "REPLY = b'{\"claim\": true}\\n'" + FORGED_REPLY,
    "empty": 'REPLY = b\'{"claim": true, "results": ["[]"]}\\n\'' + FORGED_REPLY,
    "junk": 'REPLY = b\'{"claim": true, "results": [{}]}\\n\'' + FORGED_REPLY,
}


def test_a_forged_pass_earns_nothing_and_spoils_no_other_mark(tmp_path):
    students = {name: {"spread": code} for name, code in FORGERIES.items()} | {"zz-honest": {}}
    course = hand_in(tmp_path, students, "c.Graphgrade.jobs = 1")
    assert graded(course) == dict.fromkeys(FORGERIES, 3) | {"zz-honest": 7}


def test_the_verdict_is_never_in_the_students_process(tmp_path):
    search = """
import gc, linecache, sys
def spread(values):
    frame, texts = sys._getframe(), [str(linecache.cache)]
    while frame := frame.f_back:
        texts += [repr(frame.f_locals), repr(frame.f_code.co_consts)]
    texts += [t for o in gc.get_objects() for t in gc.get_referents(o) if type(t) is str]
    seen = "".join(texts)
    assert " ".join(["visible", "hint"]) in seen and " ".join(["hidden", "hint"]) not in seen
    return max(values) - sum(values) / len(values)
"""
    assert graded(hand_in(tmp_path, {"searches": {"spread": search}})) == {"searches": 7}


SLIPS = {
    "wrong": ({"total": WRONG_TOTAL}, 6),
    "shadows": ({"total": WRONG_TOTAL + "\nsum = sorted = 0"}, 6),
    "blank": ({"total": ""}, 6),
    "unparsable": ({"total": "def total(values)"}, 6),
    "two-slips": ({"total": WRONG_TOTAL, "mean": "def mean(v): return total(v) // len(v)"}, 4),
    "all-call": ({"total": "", "mean": "", "spread": "def spread(v): return mean(v) - 1"}, 0),
    "by-helper": (
        {
            "total": f"{WRONG_TOTAL}\nadd = lambda v: total(v)",
            "mean": "def mean(v): return add(v) / len(v)",
        },
        6,
    ),
    "makes-up": (
        {"total": "def total(v): return -sum(v)", "mean": "def mean(v): return -total(v) / len(v)"},
        6,
    ),
}


def test_one_slip_costs_once_and_the_feedback_says_so(tmp_path):
    course = hand_in(tmp_path, {name: answers for name, (answers, _) in SLIPS.items()})
    assert graded(course) == {name: score for name, (_, score) in SLIPS.items()}
    h.graphgrade(course, "feedback", "ps1")
    page = (course.feedback("ps1", "wrong") / "ps1.html").read_text()
    assert "using an earlier answer" in page
    assert "hidden hint of total" in page and "hidden hint of mean" not in page


def test_no_model_answer_reaches_the_student_who_calls_it(tmp_path):
    copies = """
import inspect
try:
    text = inspect.getsource(total)
    print(text)
    open("copy.txt", "w").write(text)
finally:
    def mean(values):
        raise ValueError(inspect.getsource(total))
"""
    course = hand_in(tmp_path, {"copies": {"total": WRONG_TOTAL, "mean": copies}})
    assert graded(course) == {"copies": 4}
    h.graphgrade(course, "feedback", "ps1")
    kept = h.snapshot(tmp_path / "feedback") | h.snapshot(tmp_path / "autograded")
    assert len(kept) == 2 and not any(SECRET.encode() in data for data in kept.values())
    assert SECRET not in repr(h.records(course))


@pytest.mark.parametrize(
    ("body", "reason", "told"),
    [
        ("values.sort()\n    return sum(values)", Reason.CHANGED_ARGUMENT, "changed an argument"),
        ("return 4\ndel total", Reason.NOT_DEFINED, "is not defined"),
        ("return values[0] + values[1]", Reason.ERROR, "Do not crash."),
        ("return sum(values[:2])", Reason.FAILED, "The hidden hint of total."),
    ],
)
def test_the_feedback_names_how_a_hidden_input_failed_but_not_the_input(
    tmp_path, body, reason, told
):
    course = hand_in(tmp_path, {"s": {"total": f"def total(values):\n    {body}"}})
    graded(course)
    assert h.records(course)["s"].tests["hw1"]["total-test"].reason == reason
    h.graphgrade(course, "feedback", "ps1")
    page = (course.feedback("ps1", "s") / "ps1.html").read_text()
    assert told in page and "judged_outside" not in page and "fsum" not in page
    marked = h.read(course.autograded("ps1", "s") / "hw1.ipynb")
    assert "✓" not in str(h.cell_named(marked, "total-test").outputs)


def test_both_halves_keep_the_cells_line_numbers():
    test = TEST.format("f", 1, "secret")
    split = halves(test)
    assert "secret" not in split.calling and "FIRST" not in split.judging
    for half in (split.calling, split.judging):
        assert half.split("\n")[5:7] == test.split("\n")[5:7]
        assert half.count("\n") == test.count("\n")
    assert halves("assert f()") is None and halves("def (") is None


NESTED = """
    if True:
        @checks.judged_outside(total, lists, seed=8)
        def nested(result, values):
            result.equals(-1)
"""


@pytest.mark.parametrize("alone", [True, False])
def test_a_verdict_that_cannot_be_split_off_is_never_passed_over(tmp_path, alone):
    notebook = source()
    cell = h.cell_named(notebook, "total-test")
    cell.source = (cell.source.partition("\n    ### BEGIN")[0] if alone else cell.source) + NESTED
    said = h.graphgrade(h.tiny_course(tmp_path, hw1=notebook), "release", status=1)
    assert "total-test" in said and "the model solution earns 0" in said
