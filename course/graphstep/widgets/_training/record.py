"""What a training run has produced so far: its frames, its metrics and how it ended."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphstep.graphs import IndexedGraph
from graphstep.widgets._learner import Unusable, Unwritten
from graphstep.widgets._text import counted
from graphstep.widgets._trace import Entry, Frame, Trace, Verdict
from graphstep.widgets._training.points import Points
from graphstep.widgets._training.projection import Projection


@dataclass(frozen=True)
class Epoch:
    metrics: dict[str, float]
    embedding: np.ndarray | None


class TrainingRecord:
    def __init__(
        self, graph: IndexedGraph | None, labels: Any, names: Sequence[str] | None, epochs: int
    ) -> None:
        self._graph, self._labels, self._names, self.epochs = graph, labels, names, epochs
        self._projection = Projection()
        self.trace = Trace()
        self.history: dict[str, list[float]] = {}
        self.points: Points | None = None
        self.verdict = Verdict()
        self.ended = False

    def add(self, outcome: Epoch | Unusable | None) -> None:
        """Take in an epoch, the fault that stopped the loop, or None for its end."""
        done = len(self.trace)
        try:
            if isinstance(outcome, Unusable):
                raise outcome
            if outcome:
                before = self.trace.entries[-1].frame if done else None
                self.trace.add(Entry(done, self._frame(outcome), before))
                for name, value in outcome.metrics.items():
                    self.history.setdefault(name, []).append(value)
        except Unusable as problem:
            when = "" if isinstance(problem, Unwritten) else f"Stopped at epoch {done}. "
            self.verdict = Verdict(problem.kind, f"{when}{problem}")
        self.ended = bool(self.verdict.text) or not outcome or len(self.trace) >= self.epochs
        if self.ended and not self.verdict.text:
            self.trace.closing = f"Trained for {counted(len(self.trace), 'epoch')}."

    def _frame(self, epoch: Epoch) -> Frame:
        advice = "Look for log(0) or a division by zero, or lower the learning rate and reset."
        if not math.isfinite(loss := epoch.metrics["loss"]):
            raise Unusable(f"The loss is {'NaN' if math.isnan(loss) else 'infinite'}. {advice}")
        embedding = epoch.embedding
        if embedding is not None and not self.trace.entries:
            self.points = Points.of(len(embedding), self._graph, self._labels, self._names)
        if self.points is None:
            return Frame(np.empty(0), metrics=epoch.metrics)
        if embedding is None or len(embedding) != len(self.points.keys):
            raise Unusable(f"Each epoch's embedding should have {len(self.points.keys)} rows.")
        if not np.isfinite(embedding).all():
            raise Unusable(f"The embedding holds NaN or infinity. {advice}")
        coordinates = self._projection.coordinates(embedding)
        dimensions = embedding.shape[1]
        flattened = ", along its two main directions" if dimensions > 2 else ""
        return Frame(
            coordinates,
            f"The {dimensions}-dimensional embedding{flattened}.",
            shade=self.points.classes,
            positions=self._projection.fitted(coordinates).astype(np.float32),
            metrics=epoch.metrics,
        )
