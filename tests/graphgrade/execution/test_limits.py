"""A cell that goes past a limit is stopped and named, and the other questions are graded.

Every hog here stops by itself at a harmless size, should the limit fail.
"""

import time
from dataclasses import replace

import pytest

from graphgrade.errors import GraphgradeError
from graphgrade.execution import Limits, Reason, run_portably
from tests.graphgrade.execution.notebooks import answer, check, job, scores, shown

LOOP = "end = time.time() + 60\nwhile time.time() < end: pass"
STUBBORN = "end = time.time() + 60\nwhile time.time() < end:\n  try: time.sleep(1)\n  except: pass"
HOGS = {
    "exit": ("os._exit(0)", {}, Reason.CRASHED, "ended the Python process"),
    "killed": ("os.kill(os.getpid(), 9)", {}, Reason.CRASHED, "ended the Python process"),
    "loop": (LOOP, {"cell_seconds": 0.7}, Reason.CELL_TIME, "0.7 s for a cell"),
    "bare except": (STUBBORN, {"cell_seconds": 0.7}, Reason.CELL_TIME, "0.7 s for a cell"),
    "memory": (
        "for _ in range(200): kept.append(b'x' * 2**20)",
        {"memory_mb": 64},
        Reason.MEMORY,
        "memory limit of 64 MB",
    ),
    "shared memory": (
        "import mmap\nblock = mmap.mmap(-1, 250 * 2**20)\n"
        "block[::4096] = b'x' * 64000\ntime.sleep(20)",
        {"memory_mb": 64},
        Reason.MEMORY,
        "memory limit of 64 MB",
    ),
    "disk": (
        "for n in range(40): Path(f'{n}.bin').write_bytes(b'x' * 2**20)\ntime.sleep(20)",
        {"disk_mb": 8},
        Reason.DISK,
        "disk limit of 8 MB",
    ),
    "file": (
        "Path('big').write_bytes(b'x' * 2**23)",
        {"file_mb": 2},
        Reason.FILE_SIZE,
        "file size limit of 2 MB",
    ),
    "processes": (
        "for _ in range(30): kept.append(subprocess.Popen(['sleep', '20']))\ntime.sleep(20)",
        {"processes": 8},
        Reason.PROCESSES,
        "8 processes",
    ),
    "input": ("input('name?')", {}, Reason.INPUT, "keyboard input"),
}


def around(code, in_a_function, **limits):
    body = "".join(f"  {line}\n" for line in code.splitlines())
    return job(
        answer("import os, subprocess, time\nfrom pathlib import Path\nkept = []\nbefore = 1"),
        check("assert before == 1"),
        answer(f"def bad():\n{body}" if in_a_function else f"{code}\ndef bad(): pass"),
        check("bad()"),
        answer(
            "Path('note').write_text('x' * 9999)\nafter = len(b'x' * 2**24) + os.system('exit')"
        ),
        check("assert before == 1 and after == 2**24"),
        **limits,
    )


@pytest.mark.parametrize("name", HOGS)
def test_a_bad_answer_costs_only_its_own_question(isolated_runner, name):
    code, limits, reason, words = HOGS[name]
    outcomes = list(isolated_runner.run(around(code, called, **limits) for called in (True, False)))
    for outcome in outcomes:
        assert scores(outcome) == [1, 0, 1]
        (note,) = outcome.notes
        assert words in note
    assert reason in [outcome.tests["test-2"].reason for outcome in outcomes]


def test_the_portable_route_survives_a_crash_and_a_loop():
    outcome = run_portably(
        job(
            answer("import os, time\nx = 1"),
            check("os._exit(0)"),
            check(LOOP),
            check("assert x == 1"),
            cell_seconds=2,
        )
    )
    assert scores(outcome) == [0, 0, 1]
    assert [t.reason for t in outcome.tests.values()][:2] == [Reason.CRASHED, Reason.CELL_TIME]


def test_definitions_above_an_endless_loop_or_a_huge_array_are_kept(run):
    outcome = run(
        job(
            answer(f"import time\ndef f(): return 1\n{LOOP}"),
            answer("def g(): return 2\nbytes(10**13)"),
            check("assert f() + g() == 3"),
            cell_seconds=0.7,
        )
    )
    assert scores(outcome) == [1]


def test_the_notebook_limit_keeps_the_marks_earned_so_far(run):
    cells = check("import time"), check("time.sleep(30)"), check("1")
    outcome = run(job(*cells, notebook_seconds=1.5))
    assert scores(outcome) == [1, 0, 0]
    assert outcome.tests["test-3"].reason is Reason.NOTEBOOK_TIME
    (note,) = outcome.notes
    assert "1.5 s for a notebook" in note


def test_before_a_deadline_slow_cells_leave_time_for_the_rest(run):
    slow = job(answer("import time"), *(check("time.sleep(30)") for _ in range(2)), check("1"))
    outcome = run(replace(slow, deadline=time.time() + 5))
    assert scores(outcome) == [0, 0, 1] and outcome.cut_short
    (note,) = outcome.notes
    assert "were stopped early, to leave time" in note

    too_late = run(replace(slow, deadline=time.time()))
    assert {test.reason for test in too_late.tests.values()} == {Reason.DEADLINE}


def test_waiting_for_a_core_does_not_count_against_a_cell(run):
    crowded = """
        import os, time
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        def work(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end: pass
        for _ in range(2):
            if os.fork() == 0:
                work(0.5)
                os._exit(0)
        work(0.5)
    """
    assert scores(run(job(check(crowded), cell_seconds=1.2))) == [1]


@pytest.mark.parametrize(
    "flood",
    [
        "print('x' * 30_000_000)",
        "for n in range(100_000): print(n)",
        "display('x' * 30_000_000)",
        "for n in range(60): display({'text/html': 'x' * 500_000}, raw=True)",
        "import os; os.write(1, b'x' * 30_000_000);",
    ],
)
def test_a_flood_is_cut_and_costs_no_marks(run, flood):
    outcome = run(job(check(flood), check("print('still here')"), notebook_output_mb=1))
    assert scores(outcome) == [1, 1]
    assert len(shown(outcome)) < 1_200_000 and "still here" in shown(outcome)
    assert "output limit of 100,000 characters" in outcome.notes[0]


@pytest.mark.parametrize("line", ["!pip install ./nothing", "%pip install -q ./nothing"])
def test_installing_is_skipped_and_the_cell_goes_on(run, line):
    outcome = run(job(answer(f"{line}\nx = 1"), check("assert x == 1")))
    assert scores(outcome) == [1]
    assert outcome.notes == ["Cell 1 (answer) tried to install software, which was skipped."]


def test_each_cause_has_one_note_however_many_cells_it_stops(run):
    asking = [check("ask()") for _ in range(9)]
    crashing = [check("os._exit(0)") for _ in range(2)]
    outcome = run(job(answer("import os\ndef ask(): input()"), *asking, *crashing))
    assert outcome.notes == [
        "Cells 2 (test-1), 3 (test-2) and 7 more asked for keyboard input, "
        "and nobody is there to type.",
        "Cells 11 (test-10) and 12 (test-11) ended the Python process.",
    ]
    assert "Cell 10 (test-9) asked for keyboard input" in shown(outcome)


def test_a_limit_must_be_positive():
    with pytest.raises(GraphgradeError, match="memory_mb must be above 0"):
        Limits(memory_mb=0)


def test_a_limit_may_be_written_as_a_float(run):
    outcome = run(job(check("print('fine')"), cell_output_characters=1e6))
    assert (scores(outcome), shown(outcome)) == ([1], "fine\n")
