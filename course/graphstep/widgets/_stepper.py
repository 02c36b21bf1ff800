"""A stepper for an algorithm on a graph: the reference, with the learner's function beside it."""

import time
from collections.abc import Callable, Generator, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

import ipywidgets
import numpy as np

from graphstep.algorithms._convergence import Steps
from graphstep.graphs import AnyGraph, IndexedGraph, merged
from graphstep.widgets import _notebook
from graphstep.widgets._learner import Learner, Unusable, Unwritten
from graphstep.widgets._text import number
from graphstep.widgets._trace import Divergence, Entry, Frame, Row, Trace
from graphstep.widgets._view import TraceView
from graphstep.widgets.drawing._colours import Scale
from graphstep.widgets.drawing._controls import menu
from graphstep.widgets.drawing._scene import Geometry, Scene

Positions: TypeAlias = Mapping[Hashable, Sequence[float]] | None
Step: TypeAlias = Callable[..., Any] | None
Frames: TypeAlias = Generator[Frame, None, str | None]
Actions: TypeAlias = Mapping[str, Callable[[int], None] | None]

LEARNER_SECONDS = 4.0


class Stepper(TraceView):
    """Plays a reference, and checks the learner's `step` against it.

    A subclass declares its `settings` as attributes, and defines `frames`, `scale`, `explain` and
    whichever other hooks it needs. Hooks name nodes by their row in `graph`.
    """

    unit = "step"
    marks: Mapping[str, str] = {}  # legend text for "ringed", "focus", "lit", "dashed", "arrows"
    log_metrics = False
    checks_step_0 = False  # whether even the first frame is the learner's to work out

    def __init__(
        self, G: AnyGraph, step: Step, pos: Positions, weight: str | None = None, **settings: Any
    ) -> None:
        self._source, self._weight, self._pos = G, weight, pos
        self._learner = None if step is None or _notebook.grading() else Learner(step)
        self._given = settings  # controls change the attributes, but not these
        self.__dict__.update(settings)
        super().__init__()

    def frames(self) -> Frames:
        """Yield the reference's steps, the same ones each time, and return how the run ended."""
        raise NotImplementedError

    def scale(self) -> Scale:
        """The colour scale, which may look at `self.trace`."""
        raise NotImplementedError

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        """The learner's version of `frame`, from the reference's `before`; None if not asked."""
        return None

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        """For each node, whether the learner's value is wrong. Single precision is close enough."""
        floor = 1e-7 * np.nanmax(np.abs(frame.values), initial=0)
        close = np.isclose(yours.values, frame.values, rtol=1e-4, atol=floor, equal_nan=True)
        return ~close.reshape(len(close), -1).all(axis=1)

    def first_wrong(self, rows: np.ndarray) -> int:
        """Which of the rows that differ to point at."""
        return int(rows[0])

    def mismatch(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        """A sentence on how the learner's value first differs."""
        pair = yours.values[row], frame.values[row]
        digits = 4 if number(pair[0]) != number(pair[1]) else 7
        return f"yours is {number(pair[0], digits)}, the reference is {number(pair[1], digits)}."

    def hint(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        """The likely slip behind the first difference, where one can be recognised."""
        return ""

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        """How a node got its value in this step, with the real numbers."""
        raise NotImplementedError

    def beside(self) -> Mapping[str, Frame]:
        """Further panels by title, such as the exact answer."""
        return {}

    def actions(self) -> Actions:
        """The **Click to** menu: what each choice does to a row, besides selecting it."""
        return {}

    @cached_property
    def graph(self) -> IndexedGraph:
        return merged(self._source, self._weight)

    @cached_property
    def trace(self) -> Trace:
        trace, frames, learner = Trace(), Steps(self.frames()), self._learner
        before, spent = None, 0.0
        self._checked = self._opening_step = 0
        for step, frame in enumerate(frames):
            entry = Entry(step, frame, before)
            if learner and (spent < LEARNER_SECONDS or not self._checked):
                started = time.perf_counter()
                try:
                    self._check(learner, entry, trace)
                except Unusable as problem:
                    self._report(problem, entry, trace)
                    learner = None
                spent += time.perf_counter() - started
            trace.add(entry)
            before = frame
        trace.closing = frames.outcome or ""
        if learner and self._checked and not trace.verdict:
            extent = f"the first {self._checked:,} {self.unit}s; it is too slow to check them all"
            extent = extent if spent >= LEARNER_SECONDS else f"every {self.unit}"
            trace.verdict_kind = "same"
            trace.verdict = f"{learner.name} agrees with the reference at {extent}."
        return trace

    def neighbours(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `G[node]`, and the weights of the edges to them."""
        edges = self.graph.adjacency
        span = slice(edges.indptr[row], edges.indptr[row + 1])
        used = edges.data[span] > 0
        return edges.indices[span][used], edges.data[span][used]

    def values(self, step: int = -1) -> dict[Hashable, Any]:
        """The reference's values by node: step 0 is the start and -1 the last."""
        return self.graph.by_node(self.entry(step).frame.values)

    def entry(self, step: int) -> Entry:
        if kept := self.trace.find(step):
            return kept
        step %= len(self.trace)
        return Entry(step, next(islice(self.frames(), step, None)))

    def refresh(self, show: int | None = None, **settings: Any) -> None:
        """Run again with these settings changed, and `show` a step or stay in the same place."""
        at_end = bool(self.children) and 0 < self.canvas.last == self.canvas.position
        self.__dict__.update(settings)
        self.__dict__.pop("trace", None)
        if self.children:
            self.redraw()
            if show is not None or at_end:
                self.seek(-1 if show is None else show)

    def bound(self, name: str, control: ipywidgets.Widget) -> ipywidgets.Widget:
        """Make `control` set the attribute `name` and run the algorithm again."""
        control.observe(lambda change: self.refresh(**{name: change["new"]}), "value")
        return control

    def mover(self, name: str, show: int | None = None) -> Callable[[int], None]:
        """An action that sets the attribute `name` to the clicked node, and runs again."""
        return lambda row: self.refresh(show, **{name: self.graph.nodes[row]})

    def clicked(self, row: int) -> None:
        if row >= 0 and (actions := self.actions()) and (act := actions[self._click_menu.value]):
            act(row)

    def scene(self) -> Scene:
        marks = {"wrong": "differs"} if self.trace.divergence else {}
        return Scene(
            self._geometry,
            self.scale(),
            self.unit,
            marks={**self.marks, **marks},
            compared=self._checked > 0,
            beside=self.beside(),
            log_metrics=self.log_metrics,
        )

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        rows = list(self.explain(row, entry.before, entry.frame))
        if entry.yours and entry.before:
            outcome = "✗ differs" if row in np.asarray(entry.wrong) else "✓ agrees"
            rows.append(("yours", outcome, self.answer(row, entry.yours)))
        return rows

    def answer(self, row: int, yours: Frame) -> str:
        """What the learner's function gave for a node, to go under its working."""
        return number(yours.values[row])

    @cached_property
    def _geometry(self) -> Geometry:
        from graphstep.widgets.drawing._layout import positions

        return Geometry.of(self.graph, positions(self.graph, self._pos))

    def _check(self, learner: Learner, entry: Entry, trace: Trace) -> None:
        """Put the learner's values into `entry`, and the first that differs into `trace`."""
        frame, before = entry.frame, entry.before or entry.frame
        asked = entry.step > 0 or self.checks_step_0
        entry.yours = yours = self.attempt(learner, before, frame) if asked else None
        if yours is None:
            # Both start from the same values.
            entry.yours = replace(frame) if entry.step == 0 else None
            return
        self._checked += 1
        entry.wrong = np.flatnonzero(self.differing(yours, frame))
        if entry.wrong.size and not trace.divergence:
            row = self.first_wrong(entry.wrong)
            node = self.graph.nodes[row]
            values = yours.values[row].tolist(), frame.values[row].tolist()
            trace.divergence = Divergence(entry.step, node, *values)
            trace.verdict_kind, self._opening_step, entry.pinned = "differs", entry.step, True
            trace.verdict = (
                f"{learner.name} first differs at {self.unit} {entry.step}, node {node}: "
                f"{self.mismatch(row, before, frame, yours)} {self.hint(row, before, frame, yours)}"
            ).strip()

    def _report(self, problem: Unusable, entry: Entry, trace: Trace) -> None:
        """Say why the learner's function cannot go on, unless it has already differed."""
        if trace.verdict:
            return
        trace.verdict_kind, entry.pinned = problem.kind, True
        if isinstance(problem, Unwritten):
            trace.verdict = f"{problem} The reference plays on its own."
        else:
            trace.verdict, self._opening_step = (
                f"At {self.unit} {entry.step}, {problem}",
                entry.step,
            )

    def _build(self) -> None:
        super()._build()
        if actions := self.actions():
            self._click_menu = menu("Click to", list(actions))
            self.children[0].children += (self._click_menu,)
        if self.divergence:
            self.canvas.selected = self.graph.index[self.divergence.node]
        self.seek(self._opening_step)

    def _superseded(self) -> None:
        super()._superseded()
        if not self.children:
            self.__dict__.pop("trace", None)
