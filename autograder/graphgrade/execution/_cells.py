"""Run one notebook cell by cell, starting again without any cell that takes its kernel down."""

from __future__ import annotations

import json
import time
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from graphgrade.assignment import screening
from graphgrade.assignment.cells import is_answer, is_locked, is_test
from graphgrade.assignment.expectations import expectations
from graphgrade.assignment.source import names_in
from graphgrade.assignment.text import words
from graphgrade.assignment.verdicts import Halves, halves
from graphgrade.execution._judging import Judge
from graphgrade.execution.jobs import MB, Job, Reason
from graphgrade.execution.kernel.folder import merge_files, modules_in
from graphgrade.execution.kernel.messages import CellRequest, FilesRequest, Reply, Setup
from graphgrade.execution.kernel.process import KernelProcess, StartKernel

if TYPE_CHECKING:
    from nbformat import NotebookNode

# On a replay, a cell that ran out of time gets long enough to make its definitions again.
REPLAY_SECONDS = 2
# Once the notebook's output limit is used up, each cell can still show this much.
LAST_CHARACTERS = 2000
MOST_RESULT_BYTES = 16 * MB
TOO_SLOW = (Reason.CELL_TIME, Reason.DEADLINE)


class Run:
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
        given = modules_in(job.instructor_files)
        relied_on = {name.partition(".")[0] for name in expected.libraries}
        own = modules_in(job.student_files) - relied_on
        sources = [cell.source for cell in self._cells.values() if cell.source not in self._given]
        own &= {
            name.partition(".")[0] for text in sources if own for name in names_in(text).modules
        }
        files = merge_files(job.instructor_files, job.student_files, job.written)
        setup = Setup(files, given, given | own, expected, job.limits)
        if not expected.judged:
            scripts = {name: data for name, data in job.student_files.items() if name[-3:] == ".py"}
            if modules_in(scripts) & (own | relied_on):
                sources += [data.decode(errors="replace") for data in scripts.values()]
            setup.words = words(" ".join(sources))
            setup.attributes_set = screening.attributes_set(sources)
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
                reply.claim = verdict.claim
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
