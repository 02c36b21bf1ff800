"""The widget for an algorithm on a graph: its run, its settings and its counterexample."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import islice
from math import ceil
from typing import Any

import ipywidgets

from graphstep.checks._result import described
from graphstep.widgets import _notebook
from graphstep.widgets._algorithm import Algorithm
from graphstep.widgets._counterexample import Counterexample, Search
from graphstep.widgets._learner import TooSlow, Unwritten
from graphstep.widgets._trace import Divergence, Entry, Row, Trace, Verdict
from graphstep.widgets._verdict import size_of, verdict_on
from graphstep.widgets._view import TraceView
from graphstep.widgets.drawing._controls import menu
from graphstep.widgets.drawing._scene import Scene


class Stepper(TraceView):
    """Plays `algorithm`, whose attributes it shares, or a small case that the learner opens."""

    def __init__(self, algorithm: Algorithm) -> None:
        self.algorithm = self._shown = algorithm
        self.title = algorithm.title
        super().__init__()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.algorithm, name)

    @property
    def divergence(self) -> Divergence | None:
        """The step and node of your graph at which your function first leaves the reference."""
        return None if _notebook.grading() else self.algorithm.trace.divergence

    @property
    def counterexample(self) -> Counterexample | None:
        """A small input on which your function is wrong, if the search found one."""
        return self._search.counterexample if self._search else None

    def values(self, step: int = -1) -> dict[Hashable, Any]:
        """The reference's values on your graph, by node: step 0 is the start and -1 the last."""
        return self.algorithm.values(_entry(self.algorithm, step).frame)

    @property
    def trace(self) -> Trace:
        return self._shown.trace

    def entry(self, step: int) -> Entry:
        return _entry(self._shown, step)

    def judged(self) -> Verdict:
        return verdict_on(self.algorithm, self._search)

    def scene(self) -> Scene:
        return self._shown.scene()

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        return self._shown.detail(row, entry)

    def row_of(self, node: Hashable) -> int:
        return self._shown.graph.row(node)

    def still_step(self) -> int:
        return self.trace.divergence.step if self.trace.divergence else self._shown.still_step()

    def status(self) -> dict[str, str]:
        case = self._search and self._search.smallest
        if (shown := self._shown) is not self.algorithm:
            assert case and case.trace.fault and case.learner
            call = described(case.learner, case.trace.fault.call[1])
            return {
                **verdict_on(shown, self._search)._asdict(),
                "closing": f"The call was {call}. Its arguments are in .counterexample.arguments.",
                "offer": "Back to your graph",
            }
        # A case that is no smaller than their own graph helps only if it is the one at fault.
        helps = case and (not self.trace.fault or len(case.graph) < len(self.algorithm.graph))
        offer = f"Show the {size_of(case)}" if case and helps else ""
        return {**super().status(), "offer": offer}

    def controls(self) -> Sequence[ipywidgets.Widget]:
        controls = self.algorithm.controls()
        for name, control in controls.items():
            control.observe(lambda change, name=name: self.change(**{name: change.new}), "value")
        if not (actions := self.algorithm.actions()):
            return list(controls.values())
        self._click_menu = menu("Click to", list(actions))
        return [*controls.values(), self._click_menu]

    def clicked(self, row: int) -> None:
        actions = self._shown.actions() if self._shown is self.algorithm else {}
        if actions and (act := actions[self._click_menu.value]):
            self.change(**act(row, self.trace.entries[self.canvas.position].frame))

    def selection_changed(self, row: int) -> None:
        if 0 <= row < len(self._shown.graph) and (settings := self._shown.following(row)):
            self.change(**settings)

    def offer_taken(self) -> None:
        """Go to the counterexample, or come back from it."""
        assert self._search and self._search.smallest
        at_home = self._shown is self.algorithm
        self._shown = self._search.smallest if at_home else self.algorithm
        self.children[0].layout.display = "none" if at_home else None
        with self.canvas.hold_sync():
            self.canvas.selected, self.canvas.camera, self.canvas.alone = -1, {}, False
            self.redraw(**self.opening())

    def opening(self) -> dict[str, int]:
        fault, divergence = self.trace.fault, self.trace.divergence
        if not fault or isinstance(fault.problem, Unwritten):
            return {"position": 0}
        selected = {"selected": self.row_of(divergence.node)} if divergence else {}
        return {"position": self.trace.position(fault.entry.step), **selected}

    def change(self, **settings: Any) -> None:
        """Run again with these settings. The player keeps its place, unless a fault appears."""
        old, step = self._shown, self._drawn[self.canvas.position].step
        self._shown = new = old.changed(**settings)
        self.algorithm = new if old is self.algorithm else self.algorithm
        last, old_last = len(new.trace) - 1, len(old.trace) - 1
        if settings.keys() & set(new.restarts_on):
            step = 0
        elif new.unit != old.unit or 0 < step == old_last:
            step = ceil(step * last / (old_last or 1))
        appeared = new.trace.fault and not old.trace.fault
        self.redraw(**self.opening() if appeared else {"position": new.trace.position(step)})

    @cached_property
    def _search(self) -> Search | None:
        """Made once, since the cases do not depend on the controls."""
        fault = self.algorithm.learner and self.algorithm.trace.fault
        stuck = fault and isinstance(fault.problem, Unwritten | TooSlow)
        return Search(self.algorithm) if self.algorithm.learner and not stuck else None

    def _superseded(self) -> None:
        super()._superseded()
        if not self.children:
            self.algorithm = self._shown = self.algorithm.changed()


def preload() -> None:
    """Have the browser load the widgets' scripts now, so that the first stepper need not wait."""
    from graphstep.widgets.drawing._canvas import Canvas

    ipywidgets.VBox([Canvas()])


def _entry(run: Algorithm, step: int) -> Entry:
    if kept := run.trace.find(step):
        return kept
    step %= len(run.trace)
    return Entry(step, next(islice(run.frames(), step, None)))
