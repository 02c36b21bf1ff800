"""Run a submission's notebooks in turn, and make each one's replies into marks and notes."""

import copy
import re
from collections import defaultdict
from dataclasses import replace

from graphgrade.assignment.cells import grade_id, is_test, points
from graphgrade.assignment.dependencies import with_earlier_answers_right
from graphgrade.execution import _notes, _sanitising, _scoring
from graphgrade.execution._cells import Run
from graphgrade.execution._judging import Judge
from graphgrade.execution._skipping import cells_to_run
from graphgrade.execution.jobs import Job, Outcome, Reason
from graphgrade.execution.kernel.messages import Reply
from graphgrade.execution.kernel.process import RunFailed, StartKernel


def run_notebooks(first: Job, start_kernel: StartKernel, judge: Judge) -> list[Outcome]:
    """Run and score a job, and then those that follow it."""
    outcomes: list[Outcome] = []
    written: dict[str, bytes] = {}
    following: Job | None = first
    while following:
        job = replace(
            following, student_files={**following.student_files, **written}, written=written
        )
        try:
            run = Run(job, cells_to_run(job.notebook.cells), start_kernel, judge)
            outcome = _outcome(job, run.replies())
            _charge_each_slip_once(job, outcome, start_kernel, judge)
        except RunFailed as error:
            return outcomes + not_run(job, str(error))
        outcomes.append(replace(outcome, flags=outcome.flags + run.flags))
        following, written = job.then, written | run.written
    return outcomes


def not_run(job: Job, cause: str) -> list[Outcome]:
    """The outcomes of a job that the grader failed to run, and of those that follow it."""
    notebook, error = _outcome(job, {}).notebook, f"The notebook could not be run: {cause}"
    later = not_run(job.then, cause) if job.then else []
    return [Outcome(job.key, notebook, {}, error=error), *later]


def _charge_each_slip_once(job: Job, outcome: Outcome, start: StartKernel, judge: Judge) -> None:
    """These runs hold model answers, so only their marks are kept."""
    failed = [name for name, test in outcome.tests.items() if test.score < test.max_score]
    for cells in with_earlier_answers_right(job.notebook, job.solved, failed):
        kept = cells_to_run(cells)
        run = Run(replace(job, then=None), kept, start, judge, holds_answers=True)
        for index, reply in run.replies().items():
            if is_test(cell := kept[index]) and (name := grade_id(cell)):
                again = _scoring.score(reply, outcome.tests[name].max_score)
                if again.reason is Reason.PASSED:
                    again = replace(again, reason=Reason.PASSED_ALONE)
                    shown = next(c for c in outcome.notebook.cells if grade_id(c) == name)
                    shown.outputs = []  # The mark no longer rests on the first run's error.
                outcome.tests[name] = max(again, outcome.tests[name], key=lambda test: test.score)


def _outcome(job: Job, replies: dict[int, Reply]) -> Outcome:
    from nbformat import from_dict

    cut_short = any(reply.reason is Reason.DEADLINE for reply in replies.values())
    outcome = Outcome(job.key, copy.deepcopy(job.notebook), {}, cut_short=cut_short)
    noted: defaultdict[str, list[str]] = defaultdict(list)  # the cells that met each cause
    count = 0
    for index, cell in enumerate(outcome.notebook.cells):
        if cell.cell_type != "code":
            continue
        name = f"{index + 1} ({test})" if (test := grade_id(cell)) else f"{index + 1}"
        count += index in replies
        cell.execution_count = count if index in replies else None
        reply = replies.get(index, Reply())
        outputs = _sanitising.outputs(reply.outputs, cell.execution_count)
        if reply.reason in _notes.STOPPED:
            noted[_notes.STOPPED[reply.reason]].append(name)
            note = _notes.note(_notes.STOPPED[reply.reason], [name], job.limits)
            outputs.append(_sanitising.error_output("Stopped", note, [note]))
        cell.outputs = [from_dict(output) for output in outputs]
        outcome.imported.extend(map(str, reply.imported))
        if reply.output_cut:
            noted[_notes.OUTPUT_CUT].append(name)
        if reply.tried_to_install:
            noted[_notes.INSTALL_SKIPPED].append(name)
        if reply.went_on:
            noted[_notes.WENT_ON].append(name)
        if test and is_test(cell):
            worth = float(points(cell) or 0)
            evidence = replies.get(index, Reply(reason=Reason.NOTEBOOK_TIME))
            outcome.tests[test] = _scoring.score(evidence, worth)
            if _scoring.claims_too_much(reply, worth):
                noted[_notes.TOO_MANY_POINTS].append(name)

    for cause, cells in noted.items():
        said = outcome.flags if cause == _notes.TOO_MANY_POINTS else outcome.notes
        said.append(_notes.note(cause, cells, job.limits))
    changed = sorted({str(name) for reply in replies.values() for name in reply.changed})
    if changed:
        listed = ", ".join(re.sub(r"[^\w.\[\]']", "", name)[:80] for name in changed[:10])
        outcome.flags.append(f"The notebook replaces what the tests rely on: {listed}.")
    _sanitising.sanitise_text(outcome.notebook, job.solved)
    return outcome
