"""Run a reference with the learner's function beside it, and note where that first goes wrong."""

from __future__ import annotations

import time
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from graphstep.algorithms._convergence import Steps
from graphstep.widgets._learner import Learner, Mistaken, Unusable
from graphstep.widgets._trace import Divergence, Entry, Fault, Trace

if TYPE_CHECKING:
    from graphstep.widgets._algorithm import Algorithm

CHECKING_SECONDS = 4.0


def compared(run: Algorithm) -> Trace:
    trace, frames = Trace(), Steps(run.frames())
    learner = None if run.excuse() else run.learner
    before, spent = None, 0.0
    count = None if run.last_step is None else run.last_step + 1
    for step, frame in enumerate(islice(frames, count)):
        entry = Entry(step, frame, before)
        if learner and spent >= CHECKING_SECONDS and trace.checked:
            learner, trace.cut_short = None, True
        if learner:
            started = time.perf_counter()
            try:
                _check(run, learner, entry, trace)
            except Unusable as problem:
                trace.note(Fault(entry, str(problem), learner.last_call, problem))
                learner = None
            spent += time.perf_counter() - started
        trace.add(entry)
        before = frame
    trace.closing = frames.outcome or ""
    return trace


def _check(run: Algorithm, learner: Learner, entry: Entry, trace: Trace) -> None:
    """Put the learner's values into `entry`, and the first that differs into `trace`."""
    frame, before = entry.frame, entry.before or entry.frame
    learner.changed = None
    asked = entry.step > 0 or run.checks_step_0
    entry.yours = yours = run.attempt(learner, before, frame) if asked else None
    if yours is None:
        # Both start from the same values.
        entry.yours = replace(frame) if entry.step == 0 else None
        return
    trace.checked += 1
    entry.asked, entry.wrong = True, np.flatnonzero(run.differing(yours, frame))
    if trace.fault:
        return
    changes = learner.changed and f"changes its argument {learner.changed}. Work on a copy."
    if entry.wrong.size:
        row = run.first_wrong(entry.wrong)
        values = run.compared_values(row, yours, frame)
        trace.divergence = Divergence(entry.step, run.graph.nodes[row], *values)
        text = run.mismatch(row, before, frame, yours) + (f" It {changes}" if changes else "")
        trace.note(Fault(entry, text, learner.last_call))
    elif changes:
        problem = Mistaken(f"{learner.name} {changes}")
        trace.note(Fault(entry, str(problem), learner.last_call, problem))
