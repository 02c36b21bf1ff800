"""Run one notebook cell by cell, starting again without any cell that takes its kernel down."""

from __future__ import annotations

import copy
import json
import re
import time
from base64 import b64decode
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from graphgrade.assignment import screening
from graphgrade.assignment.cells import grade_id, is_answer, is_locked, is_test, points
from graphgrade.assignment.dependencies import with_earlier_answers_right
from graphgrade.assignment.expectations import expectations
from graphgrade.assignment.source import names_in
from graphgrade.assignment.verdicts import Halves, halves
from graphgrade.execution import _notes, _sanitising, _scoring
from graphgrade.execution._judging import Judge
from graphgrade.execution._skipping import cells_to_run
from graphgrade.execution.jobs import MB, Job, Outcome, Reason
from graphgrade.execution.kernel.folder import merge_files, module_of
from graphgrade.execution.kernel.messages import CellRequest, FilesRequest, Reply, Setup
from graphgrade.execution.kernel.process import KernelProcess, RunFailed, StartKernel

if TYPE_CHECKING:
    from nbformat import NotebookNode

# On a replay, a cell that ran out of time gets long enough to make its definitions again.
REPLAY_SECONDS = 2
# Once the notebook's output limit is used up, each cell can still show this much.
LAST_CHARACTERS = 2000
MOST_RESULT_BYTES = 16 * MB
TOO_SLOW = (Reason.CELL_TIME, Reason.DEADLINE)


def run_notebooks(first: Job, start_kernel: StartKernel, judge: Judge) -> list[Outcome]:
    """Run and score a job, and then those that follow it."""
    outcomes: list[Outcome] = []
    written: dict[str, bytes] = {}
    following: Job | None = first
    while following:
        job = replace(following, student_files={**following.student_files, **written})
        try:
            run = _Run(job, cells_to_run(job.notebook.cells), start_kernel, judge)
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
        run = _Run(replace(job, then=None), kept, start, judge, holds_answers=True)
        for index, reply in run.replies().items():
            if is_test(cell := kept[index]) and (name := grade_id(cell)):
                again = _scoring.score(reply, outcome.tests[name].max_score)
                if again.reason is Reason.PASSED:
                    again = replace(again, reason=Reason.PASSED_ALONE)
                    shown = next(c for c in outcome.notebook.cells if grade_id(c) == name)
                    shown.outputs = []  # The mark no longer rests on the first run's error.
                outcome.tests[name] = max(again, outcome.tests[name], key=lambda test: test.score)


class _Run:
    """One notebook's way through as many kernels as it takes."""

    def __init__(
        self,
        job: Job,
        cells: dict[int, NotebookNode],
        start_kernel: StartKernel,
        judge: Judge,
        holds_answers: bool = False,
    ) -> None:
        self._job, self._limits, self._cells = job, job.limits, cells
        self._start_kernel, self._judge = start_kernel, judge
        self._given = {cell.source for cell in job.solved.cells if not is_answer(cell)}
        self._replies: dict[int, Reply] = {}
        self._seconds_left = self._limits.notebook_seconds
        self._output_left = int(self._limits.notebook_output_mb * MB)
        self.written: dict[str, bytes] = {}
        self.flags: list[str] = []
        self._setup = replace(self._prepare(), holds_answers=holds_answers)

    def _prepare(self) -> Setup:
        job, expected = self._job, expectations(self._job.solved)
        given = {module for name in job.instructor_files if (module := module_of(name))}
        relied_on = {name.partition(".")[0] for name in expected.libraries}
        own = {module_of(name) for name in job.student_files} - relied_on
        sources = [cell.source for cell in self._cells.values() if cell.source not in self._given]
        own &= {
            name.partition(".")[0] for text in sources if own for name in names_in(text).modules
        }
        files = merge_files(job.instructor_files, job.student_files)
        setup = Setup(files, given, given.union(filter(None, own)), expected, job.limits)
        if not expected.judged:
            scripts = {name: data for name, data in job.student_files.items() if name[-3:] == ".py"}
            if any(module_of(name) in own | relied_on for name in scripts):
                sources += [data.decode(errors="replace") for data in scripts.values()]
            setup.may_patch = screening.may_patch(sources)
            if found := screening.suspect(sources, (cell.source for cell in job.solved.cells)):
                self.flags = [f"The code has what can fool a test: {', '.join(found)}."]
        return setup

    def replies(self) -> dict[int, Reply]:
        """What each cell did the first time it ran, by its index, once the verdicts are in."""
        while len(self._replies) < len(self._cells) and self._seconds_left > 0:
            kernel = self._start_kernel(self._setup)
            try:
                kernel.set_up(self._setup)
                self._run_in(kernel)
            finally:
                kernel.close()
        for index, reply in self._replies.items():
            if reply.claim is not None and (split := _halves(self._cells[index])):
                verdict = self._judge.verdict(self._job, split.judging, reply.results)
                self._replies[index] = verdict if verdict.claim is None else reply
        if self._job.short_of_memory:
            self._judge.close()
        return self._replies

    def _run_in(self, kernel: KernelProcess) -> None:
        for index, cell in self._cells.items():
            earlier = self._replies.get(index)
            if earlier and earlier.needs_restart:
                continue
            overran = earlier is not None and earlier.reason in TOO_SLOW
            allowed = self._limits.cell_seconds
            reply = self._ask(kernel, cell, min(allowed, REPLAY_SECONDS) if overran else allowed)
            if earlier is None:
                self._replies[index] = reply
                self._output_left -= len(json.dumps(reply.outputs))
            elif reply.needs_restart:
                earlier.needs_restart = True
            if self._seconds_left <= 0:
                self._out_of_time(reply)
            if reply.needs_restart or self._seconds_left <= 0:
                return
        if self._job.then:
            most_bytes = int(2 * self._limits.disk_mb * MB)
            for file in kernel.ask(FilesRequest(), self._limits.cell_seconds, most_bytes).results:
                with suppress(ValueError):
                    data, name = str(file).split(":", 1)
                    self.written[name] = b64decode(data)

    def _ask(self, kernel: KernelProcess, cell: NotebookNode, seconds: float) -> Reply:
        share = self._share_of_time()
        if share <= 0:
            return Reply(reason=Reason.DEADLINE)
        room = max(self._output_left, LAST_CHARACTERS)
        instructors = is_locked(cell) or (not is_answer(cell) and cell.source in self._given)
        characters = min(int(self._limits.cell_output_characters), room)
        source = split.calling if (split := _halves(cell)) else cell.source
        request = CellRequest(source, instructors, characters, room, split is not None)
        kernel.seconds = 0
        # JSON takes up to 12 bytes for a character.
        most_bytes = 12 * (characters + room) + MOST_RESULT_BYTES
        reply = kernel.ask(request, min(seconds, self._seconds_left), most_bytes, share)
        self._seconds_left -= kernel.seconds
        return reply

    def _share_of_time(self) -> float:
        """What the next cell may take of the time before the deadline.

        One slow answer holds up every cell that calls it. So a cell gets half of what is left,
        after one slow cell a third, and so on: after n of them, 1/(n+1) of the time remains.
        """
        slow = sum(reply.reason in TOO_SLOW for reply in self._replies.values())
        return (self._job.deadline - time.time()) / (slow + 2)

    def _out_of_time(self, last: Reply) -> None:
        """Name the notebook's limit on the first cell that it cost."""
        if last.reason is Reason.CELL_TIME and any(last is r for r in self._replies.values()):
            last.reason = Reason.NOTEBOOK_TIME
        elif waiting := self._cells.keys() - self._replies.keys():
            self._replies[min(waiting)] = Reply(reason=Reason.NOTEBOOK_TIME)


def _halves(cell: NotebookNode) -> Halves | None:
    return halves(cell.source) if is_test(cell) else None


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
