"""Training: any torch loop, with its metrics and its embedding shown as it learns."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypeAlias

import ipywidgets
import numpy as np

from graphstep.graphs import AnyGraph, indexed
from graphstep.widgets import _notebook
from graphstep.widgets._learner import Unusable
from graphstep.widgets._text import listed, number
from graphstep.widgets._trace import Entry, Row, Trace, Verdict
from graphstep.widgets._training.points import Points
from graphstep.widgets._training.record import Epoch, TrainingRecord
from graphstep.widgets._view import TraceView
from graphstep.widgets.drawing._scene import Scene

Loop: TypeAlias = Callable[[], Iterator[Mapping[str, Any]]]

FRAME_SECONDS = 0.03
LAGGING_FRAME_SECONDS = 2.0
# A tiny model would be done in a blink, so it is slowed until a whole run can be watched.
SHORTEST_RUN_SECONDS = 6.0


def training(
    run: Loop,
    graph: AnyGraph | None = None,
    *,
    labels: Any = None,
    names: Sequence[str] | None = None,
    epochs: int = 200,
) -> Training:
    """Watch a model train, for at most `epochs` epochs. It opens paused after the first.

    Parameters
    ----------
    run
        A training loop that builds a fresh model, and once each epoch yields a dict with a "loss".
        It may add an "embedding", an "optimizer" and other numbers to plot.
    graph, labels, names
        The edges between the embedding's rows, their classes, and names for the rows or classes.

    Returns
    -------
    Training
    """
    if not callable(run):
        raise TypeError("training takes the function itself, without brackets: training(run).")
    if epochs < 1:
        raise ValueError(f"epochs must be at least 1, found {epochs}.")
    rows = None if graph is None or _notebook.grading() else indexed(graph)
    return Training(run, partial(TrainingRecord, rows, labels, names, epochs))


class Training(TraceView):
    title = "Training"
    divergence = counterexample = None  # there is no reference to differ from

    def __init__(self, run: Loop, new_record: Callable[[], TrainingRecord]) -> None:
        self._new_record = new_record
        self._record = self._new_record()
        self._held: list[Epoch | Unusable | None] = []
        self._loop = None
        self._paused = threading.Event()
        self._paused.set()
        self._recording = threading.RLock()
        self._chosen_rate: float | None = None
        if not _notebook.grading():
            from graphstep.widgets._training.loop import TrainingLoop

            with _notebook.turn:
                self._loop = TrainingLoop(run)
            self._begin()
        super().__init__()

    @property
    def trace(self) -> Trace:
        return self._record.trace

    @property
    def history(self) -> dict[str, list[float]]:
        """Each metric's value at every epoch."""
        return self._record.history

    @property
    def running(self) -> bool:
        return not self._paused.is_set()

    @property
    def learning_rate(self) -> float | None:
        """The optimizer's rate. A new one holds from the next epoch, and after a reset."""
        return self._loop.learning_rate if self._loop else None

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._chosen_rate = rate
        if self._loop:
            self._loop.set_learning_rate(rate)
            self._publish()

    def values(self, epoch: int = -1) -> dict[Hashable, list[float]]:
        """Each point's two coordinates after an epoch: 0 is the first and -1 the latest."""
        if (points := self._record.points) is None:
            return {}
        return dict(zip(points.keys, self.entry(epoch).frame.values.tolist(), strict=True))

    def advance(self, epochs: int = 1) -> Self:
        """Train for this many more epochs, and only then return."""
        self.pause()
        with _notebook.turn:
            for _ in range(epochs):
                if not self._loop or self._record.ended:
                    break
                with self._recording:
                    self._record.add(self._take_epoch())
        self._publish()
        self.seek(-1)
        self._update_still()
        return self

    def start(self) -> None:
        """Train in the background, between cells, until paused or finished."""
        if self._loop and not self._record.ended and not self.running:
            self._paused = threading.Event()
            self.seek(-1)
            threading.Thread(target=self._train, args=[self._paused], daemon=True).start()
        self._publish()

    def pause(self) -> None:
        """Stop at once. An epoch that is under way is held back until training goes on."""
        self._paused.set()
        self._publish()

    def reset(self) -> None:
        """Call `run` again, from the same random state."""
        self.pause()
        if self._loop:
            self._begin()
            if self.children:
                self.redraw(position=0)
            self._publish()

    def judged(self) -> Verdict:
        return self._record.verdict

    def status(self) -> dict[str, str]:
        state = "ended" if self._record.ended else "running" if self.running else "paused"
        return {**super().status(), "training": state}

    def row_of(self, node: Hashable) -> int:
        keys = self._record.points.keys if self._record.points else ()
        if node not in keys:
            raise ValueError(f"The embedding has no point {node!r}. Its first are {listed(keys)}")
        return keys.index(node)

    def scene(self) -> Scene:
        points = self._record.points or Points.of(0, None, None, None)
        return Scene(points.geometry, points.scale, "epoch")

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        if not self._record.points:
            return ()
        rows: list[Row] = [("position", "", number(entry.frame.values[row], 3))]
        if entry.before:
            moved = np.linalg.norm(entry.frame.values[row] - entry.before.values[row])
            rows.append(("moved in this epoch", "", number(moved, 3)))
        distances = np.linalg.norm(entry.frame.values - entry.frame.values[row], axis=1)
        nearest = [other for other in np.argsort(distances)[:5] if other != row]
        names = ", ".join(self._record.points.geometry.names[other] for other in nearest)
        return [*rows, f"Nearest in the picture: {names or 'none'}."]

    def controls(self) -> Sequence[ipywidgets.Widget]:
        usual = math.log10(self.learning_rate or 0.01)
        self._rate = ipywidgets.FloatLogSlider(
            10**usual,
            min=usual - 3,
            max=usual + 3,
            step=0.1,
            description="learning rate",
            readout_format=".2g",
            layout={"display": None if self.learning_rate else "none"},
            _dom_classes=["gs-wide"],
        )
        self._shown_rate = self._rate.value
        self._rate.observe(self._rate_moved, "value")
        return [self._rate]

    def _begin(self) -> None:
        assert self._loop
        with _notebook.turn, self._recording:
            self._loop.rewind()
            self._record, self._held = self._new_record(), []
            self._record.add(self._take_epoch())
            if self._chosen_rate is not None:
                self._loop.set_learning_rate(self._chosen_rate)

    def _take_epoch(self) -> Epoch | Unusable | None:
        assert self._loop
        try:
            return self._held.pop() if self._held else self._loop.next_epoch()
        except Unusable as problem:
            return problem

    def _train(self, paused: threading.Event) -> None:
        pace, published = min(FRAME_SECONDS, SHORTEST_RUN_SECONDS / self._record.epochs), 0.0
        while not paused.is_set():
            started = time.monotonic()
            with _notebook.turn:
                if paused.is_set():
                    break
                outcome = self._take_epoch()
                with self._recording:
                    if paused.is_set():
                        self._held.append(outcome)
                    else:
                        self._record.add(outcome)
                    if self._record.ended:
                        paused.set()
            # Frames sent faster than the browser draws them would queue up ahead of a pause.
            interval = FRAME_SECONDS if self.caught_up else LAGGING_FRAME_SECONDS
            if self._record.ended or time.monotonic() - published >= interval:
                published = time.monotonic()
                self._publish()
            # The wait is never zero, so that a cell that wants its turn can take it.
            paused.wait(max(pace - (time.monotonic() - started), 0.001))
        time.sleep(1)  # drawing the still at once would hold up the news of the pause
        self._update_still()

    def _update_still(self) -> None:
        with _notebook.turn:
            if self._still and self.children and not self.running:
                self._still.update(self._still_bundle(), raw=True)

    def _publish(self) -> None:
        """Bring the canvas and the controls up to date."""
        if not self.children:
            return
        with self._recording:
            self.draw_new_steps()
            self._rate.layout.display = None if self.learning_rate else "none"
            self._shown_rate = self.learning_rate or self._rate.value
            self._rate.min = min(self._rate.min, math.log10(self._shown_rate))
            self._rate.max = max(self._rate.max, math.log10(self._shown_rate))
            self._rate.value = self._shown_rate

    def _rate_moved(self, change: Mapping[str, Any]) -> None:
        # The slider also follows a scheduler, which is no choice of the learner's.
        if not math.isclose(change["new"], self._shown_rate):
            self.learning_rate = change["new"]

    def _receive(self, message: Mapping[str, Any]) -> None:
        if message["event"] in ("start", "pause", "advance", "reset"):
            getattr(self, message["event"])()
        else:
            super()._receive(message)

    def _superseded(self) -> None:
        self.pause()
        with self._recording:
            super()._superseded()
