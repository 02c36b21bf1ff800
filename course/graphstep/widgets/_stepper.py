"""A stepper for an algorithm on a graph: the reference, with the learner's function beside it."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import ipywidgets
import numpy as np

from graphstep.graphs import AnyGraph, IndexedGraph, indexed
from graphstep.widgets import _notebook
from graphstep.widgets._frames import Frame, Row, number
from graphstep.widgets._learner import Divergence, Learner, Unusable, Unwritten
from graphstep.widgets._trace import Entry, Trace
from graphstep.widgets._view import TraceView
from graphstep.widgets.drawing._colours import Scale

if TYPE_CHECKING:
    from graphstep.widgets.drawing._scene import Geometry, Scene

Positions: TypeAlias = Mapping[Hashable, Sequence[float]] | None
Frames: TypeAlias = Generator[Frame, None, str | None]

LEARNER_SECONDS = 4.0


@dataclass
class Run:
    """A trace, and what came of checking the learner's function along it."""

    trace: Trace = field(default_factory=Trace)
    divergence: Divergence | None = None
    kind: str = ""
    verdict: str = ""
    checked: int = 0
    first_fault: int | None = None


class Stepper(TraceView):
    """Subclasses set their own attributes, call `super().__init__` last, and define `frames`,
    `scale` and whichever of the other hooks they need. Hooks name nodes by their row in `graph`.
    """

    unit = "step"
    marks: Mapping[str, str] = {}  # legend text for "ringed", "focus", "lit", "dashed", "arrows"
    log_metrics = False

    def __init__(
        self,
        G: AnyGraph,
        step: Callable[..., Any] | None = None,
        *,
        weight: str | None = None,
        pos: Positions = None,
    ) -> None:
        self._source, self._weight, self._pos = G, weight, pos
        self._learner = None if step is None or _notebook.grading() else Learner(step)
        super().__init__()

    def frames(self) -> Frames:
        """Yield the reference's steps, the same ones each time, and return how the run ended."""
        raise NotImplementedError

    def scale(self) -> Scale:
        """The colour scale, which may look at `self.trace`."""
        raise NotImplementedError

    def attempt(self, learner: Learner, before: Frame | None, frame: Frame) -> Frame | None:
        """The learner's version of `frame`, made from the reference's `before` (None at step 0).

        Return None at a step where there is nothing to ask of them.
        """
        return None

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        """For each node, whether the learner's value is wrong. Single precision is close enough."""
        floor = 1e-7 * np.nanmax(np.abs(frame.values), initial=0)
        close = np.isclose(yours.values, frame.values, rtol=1e-4, atol=floor, equal_nan=True)
        return ~close.reshape(len(close), -1).all(axis=1)

    def first_wrong(self, entry: Entry) -> int:
        """Which of the rows that differ to point at."""
        return int(np.asarray(entry.wrong)[0])

    def mismatch(self, row: int, entry: Entry) -> str:
        """A sentence on how the learner's value first differs."""
        assert entry.yours
        pair = entry.yours.values[row], entry.frame.values[row]
        digits = 4 if number(pair[0]) != number(pair[1]) else 7
        return f"yours is {number(pair[0], digits)}, the reference is {number(pair[1], digits)}."

    def hint(self, entry: Entry) -> str:
        """The likely slip behind the first difference, where one can be recognised."""
        return ""

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        """How a node got its value in this step, with the real numbers."""
        return ()

    def beside(self) -> Mapping[str, Frame]:
        """Further panels by title, such as the exact answer."""
        return {}

    @cached_property
    def graph(self) -> IndexedGraph:
        return indexed(self._source, self._weight)

    @property
    def trace(self) -> Trace:  # type: ignore[override]
        return self._run.trace

    @property
    def divergence(self) -> Divergence | None:
        """The step and node at which the learner's function first leaves the reference, if any."""
        return self._run.divergence

    def values(self, step: int = -1) -> dict[Hashable, Any]:
        """The reference's values by node: step 0 is the start and -1 the last."""
        return self.graph.by_node(self.entry(step).frame.values)

    def entry(self, step: int) -> Entry:
        if kept := self.trace.find(step):
            return kept
        step %= len(self.trace)
        return Entry(step, next(islice(self.frames(), step, None)))

    def refresh(self, step: int | None = None) -> None:
        """Run again after a setting has changed, and show `step` or stay in the same place."""
        at_end = bool(self.children) and 0 < self.canvas.last == self.canvas.position
        self.__dict__.pop("_run", None)
        if self.children:
            self.redraw()
            if step is not None or at_end:
                self.seek(-1 if step is None else step)

    def bound(self, name: str, control: ipywidgets.Widget) -> ipywidgets.Widget:
        """Make `control` set the attribute `name` and run the algorithm again."""

        def changed(change: Mapping[str, Any]) -> None:
            setattr(self, name, change["new"])
            self.refresh()

        control.observe(changed, "value")
        return control

    def scene(self) -> Scene:
        from graphstep.widgets.drawing._scene import Scene

        run = self._run
        self.verdict_kind, self.verdict = run.kind, run.verdict
        marks = {**self.marks, **({"wrong": "differs"} if run.divergence else {})}
        return Scene(
            self._geometry,
            self.scale(),
            marks,
            run.checked > 0,
            self.beside(),
            self.log_metrics,
            self.unit,
        )

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        rows = list(self.explain(row, entry.before, entry.frame))
        if entry.yours and entry.before:
            outcome = "✗ differs" if row in np.asarray(entry.wrong) else "✓ agrees"
            rows.append(("yours", outcome, number(entry.yours.values[row])))
        return rows

    @cached_property
    def _geometry(self) -> Geometry:
        from graphstep.widgets.drawing._layout import positions
        from graphstep.widgets.drawing._scene import Geometry

        return Geometry.of(self.graph, positions(self.graph, self._pos))

    @cached_property
    def _run(self) -> Run:
        run, frames, learner = Run(), self.frames(), self._learner
        before, spent = None, 0.0
        while True:
            try:
                entry = Entry(len(run.trace), next(frames), before)
            except StopIteration as stop:
                run.trace.closing = stop.value or ""
                break
            if learner and (spent < LEARNER_SECONDS or not run.checked):
                started = time.perf_counter()
                if not self._check(learner, entry, run):
                    learner = None
                spent += time.perf_counter() - started
            run.trace.add(entry)
            before = entry.frame
        if learner and run.checked and not run.kind:
            slow = spent >= LEARNER_SECONDS
            extent = f"the first {run.checked:,} {self.unit}s; it is too slow to check them all"
            run.kind = "same"
            run.verdict = (
                f"{learner.name} agrees with the reference at "
                f"{extent if slow else f'every {self.unit}'}."
            )
        return run

    def _check(self, learner: Learner, entry: Entry, run: Run) -> bool:
        """Put the learner's values into `entry`, and say whether their function can go on."""
        try:
            entry.yours = self.attempt(learner, entry.before, entry.frame)
        except Unusable as problem:
            if not run.kind:
                unwritten = isinstance(problem, Unwritten)
                run.kind = "unwritten" if unwritten else "error"
                when = "" if unwritten else f"At {self.unit} {entry.step}, "
                run.verdict = f"{when}{problem}"
                run.verdict += " The reference plays on its own." if unwritten else ""
                run.first_fault, entry.pinned = None if unwritten else entry.step, True
            return False
        if entry.yours is None:
            # Both start from the same values.
            entry.yours = replace(entry.frame) if entry.step == 0 else None
            return True
        run.checked += 1
        entry.wrong = np.flatnonzero(self.differing(entry.yours, entry.frame))
        if entry.wrong.size and not run.divergence:
            row, entry.pinned = self.first_wrong(entry), True
            node = self.graph.nodes[row]
            values = entry.yours.values[row].tolist(), entry.frame.values[row].tolist()
            run.divergence, run.first_fault = Divergence(entry.step, node, *values), entry.step
            run.kind = "differs"
            run.verdict = (
                f"{learner.name} first differs at {self.unit} {entry.step}, node {node}: "
                f"{self.mismatch(row, entry)} {self.hint(entry)}"
            ).strip()
        return True

    def _build(self) -> None:
        super()._build()
        if self.divergence:
            self.canvas.selected = self.graph.index[self.divergence.node]
        self.seek(self._run.first_fault or 0)

    def _superseded(self) -> None:
        super()._superseded()
        if not self.children:
            self.__dict__.pop("_run", None)

    def _still_step(self) -> int:
        return self.divergence.step if self.divergence else -1
