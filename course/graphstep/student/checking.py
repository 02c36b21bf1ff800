"""`graphstep check`: run the visible tests as the grader will, from a fresh kernel."""

import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbformat import NotebookNode

from graphgrade.assignment.cells import grade_id
from graphgrade.execution import Job, Outcome, Reason, run_portably
from graphgrade.repair import Repaired, repair
from graphstep.student import _history
from graphstep.student._copies import Copies
from graphstep.student._finding import Found, Work, find, resolve
from graphstep.student._folder import CourseFolder, StudentError
from graphstep.student._report import PENDING, Exercise, Report, Status, Verdict, console

MESSAGE_LINES = 8
MESSAGE_WIDTH = 300


def check(*notebooks: str | Path) -> Verdict:
    """Check notebooks, folders or assignments as last saved; by default, the current folder.

    The result is true if every visible test passes.
    """
    if being_graded():
        return Verdict(True)
    return check_found(sum((find(resolve(target)) for target in notebooks or ["."]), Found()))


def being_graded() -> bool:
    """Whether this process is itself running a notebook for a check or for the grader."""
    return "NBGRADER_EXECUTION" in os.environ


def check_found(found: Found) -> Verdict:
    out = console()
    graded = [work for work in found.work if work.template.has_marks]
    passed = not found.problems
    if graded:
        what = graded[0].path.name if len(graded) == 1 else f"{len(graded)} notebooks"
        out.print(f"Running {what}, as last saved, from a fresh kernel...", style="dim")
    elif passed:
        out.print("Nothing here is graded, so there is nothing to check.")
    pool, cancelled = ThreadPoolExecutor(min(4, os.cpu_count() or 1)), threading.Event()
    try:
        reports = pool.map(lambda work: _run(work, cancelled), graded)
        for work, report in zip(graded, reports, strict=True):
            out.print(report)
            passed &= report.passed
            _history.save(work, report.passing)
    finally:
        cancelled.set()  # After Ctrl+C, this ends the kernels that are still running.
        pool.shutdown(cancel_futures=True)
    for note in found.notes:
        out.print(note, style=PENDING)
    for problem in found.problems:
        out.print(problem, style="red")
    return Verdict(passed)


def _run(work: Work, cancelled: threading.Event) -> Report:
    repaired = repair(work.notebook, work.template)
    job = Job(work.path.name, repaired.notebook, work.template.with_hidden_tests)
    outcome = run_portably(job, work.path.parent, cancelled)
    if outcome.error:
        raise StudentError(f"{work.path.name} could not be run: {outcome.error}")
    notes = [*_errors_outside_tests(outcome), *outcome.notes, *outcome.flags]
    notes += [f"For this run, as for grading: {note}." for note in repaired.notes]
    if _is_outdated(work):
        notes.append(
            "This notebook has been corrected. Close it, keep it in your course's "
            f"{work.assignment} folder and run `graphstep init`."
        )
    return Report(work.path, _exercises(work, repaired, outcome), notes)


def exercise_of(test: str) -> str:
    return re.sub(r"-test(-\d+)?$", "", test)


def _exercises(work: Work, repaired: Repaired, outcome: Outcome) -> list[Exercise]:
    """One row an exercise, which shows its first failure."""
    cells = {grade_id(cell): cell for cell in outcome.notebook.cells}
    rows: dict[str, Exercise] = {}
    for slot in work.template.slots:
        if not slot.grade_id or not (slot.is_test or (slot.is_manual and slot.is_answer)):
            continue
        name = exercise_of(slot.grade_id) if slot.is_test else slot.grade_id
        row = rows.setdefault(name if slot.is_test else f"written {name}", Exercise(name))
        row.points += slot.cell.metadata.nbgrader.get("points", 0)
        if slot.is_manual:
            blank = slot.grade_id in repaired.unanswered
            row.status = Status.UNANSWERED if blank else Status.ANSWERED
        elif row.status is Status.PASSED:
            reason = outcome.tests[slot.grade_id].reason
            if reason is Reason.NOT_WRITTEN:
                row.status = Status.NOT_WRITTEN
            elif reason is not Reason.PASSED:
                row.status = Status.FAILED
                explained = reason in (Reason.FAILED, Reason.ERROR, Reason.CHANGED_ARGUMENT)
                row.message = (
                    explained and _error(cells[slot.grade_id])
                ) or f"{reason}".capitalize()
    return list(rows.values())


def _errors_outside_tests(outcome: Outcome) -> list[str]:
    notes = []
    for number, cell in enumerate(outcome.notebook.cells, 1):
        error = _error(cell)
        if error and grade_id(cell) not in outcome.tests and error != "NotImplementedError":
            opening = cell.source.strip().partition("\n")[0][:60]
            notes.append(f"Cell {number}, which begins `{opening}`, stopped: {error}")
    return notes


def _error(cell: NotebookNode) -> str:
    """The short message of the error that a cell ended in, if it did."""
    for output in cell.get("outputs", []):
        if output.output_type == "error":
            named = [] if output.ename == "CheckFailed" else [output.ename]
            lines = ": ".join(filter(None, [*named, output.evalue])).splitlines()
            return "\n".join(line[:MESSAGE_WIDTH] for line in lines[:MESSAGE_LINES])
    return ""


def _is_outdated(work: Work) -> bool:
    copies = Copies(CourseFolder.around(work.path) or CourseFolder.default())
    copy = copies.identify(work.path)
    return copy is not None and copies.is_outdated(copy)
