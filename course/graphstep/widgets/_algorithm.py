"""What a stepper plays: a reference on one graph, and how to check a learner's function by it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import networkx as nx
import numpy as np

from graphstep.graphs import AnyGraph, IndexedGraph, merged
from graphstep.widgets import _notebook
from graphstep.widgets._comparison import compared
from graphstep.widgets._learner import Learner
from graphstep.widgets._text import number
from graphstep.widgets._trace import Entry, Frame, Row, Trace
from graphstep.widgets.drawing._colours import Scale
from graphstep.widgets.drawing._scene import Geometry, Scene

if TYPE_CHECKING:
    import ipywidgets

Positions: TypeAlias = Mapping[Hashable, Sequence[float]] | None
Step: TypeAlias = Callable[..., Any] | None
Frames: TypeAlias = Generator[Frame, None, str | None]
Settings: TypeAlias = Mapping[str, Any]
# In a case's settings, a dict's keys are nodes or pairs of nodes, and a tuple's items are nodes.
Case: TypeAlias = tuple[nx.Graph, Settings]
Actions: TypeAlias = Mapping[str, Callable[[int, Frame], Settings] | None]


class Algorithm:
    """One run of a reference, with the learner's `step` beside it.

    A subclass declares its `settings` as attributes, and defines `frames`, `scale`, `explain` and
    whichever other hooks it needs. Hooks name nodes by their row in `graph`.
    """

    title = ""
    unit = "step"
    marks: Mapping[str, str] = {}  # legend text for "ringed", "focus", "lit", "dashed", "arrows"
    log_metrics = False
    checks_step_0 = False  # whether even the first frame is the learner's to work out
    directs_cases = True  # whether the cases are made directed if the learner's graph is
    restarts_on: Sequence[str] = ()  # settings whose change takes the player back to the start
    enough_cases = 120  # to try before the learner's function gets its tick
    last_step: int | None = None  # where a small case stops

    def __init__(
        self, G: AnyGraph, step: Step, pos: Positions, weight: str | None = None, **settings: Any
    ) -> None:
        self.G, self.weight, self.pos = G, weight, pos
        self.learner = None if step is None or _notebook.grading() else Learner(step)
        self.given = settings  # controls change the attributes, but not these
        self.__dict__.update(settings)

    # The reference

    def frames(self) -> Frames:
        """Yield the reference's steps, the same ones each time, and return how the run ended."""
        raise NotImplementedError

    def scale(self) -> Scale:
        """The colour scale, which may look at `self.trace`."""
        raise NotImplementedError

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        """How a node got its value in this step, with the real numbers."""
        raise NotImplementedError

    def values(self, frame: Frame) -> dict[Hashable, Any]:
        return self.graph.by_node(frame.values)

    def beside(self) -> Mapping[str, Frame]:
        """Further panels by title, such as the exact answer."""
        return {}

    def still_step(self) -> int:
        """The step that the still shows, unless the learner's function goes wrong at one."""
        return -1

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        """A control for each setting that has one, by the setting's name."""
        return {}

    def actions(self) -> Actions:
        """The **Click to** menu: the settings that each choice gives for a row and a frame."""
        return {}

    def following(self, row: int) -> Settings:
        """The settings to change when a node is selected, by any means."""
        return {}

    # The learner's function

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        """The learner's version of `frame`, from the reference's `before`; None if not asked."""
        return None

    def excuse(self) -> str:
        """Why the learner's function is not asked under the present settings, if it is not."""
        return ""

    def extent(self) -> str:
        """How far a function that never differed has been seen to agree."""
        return f"at every {self.unit} here"

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        """For each node, whether the learner's value is wrong. Single precision is close enough."""
        floor = 1e-7 * np.nanmax(np.abs(frame.values), initial=0)
        close = np.isclose(yours.values, frame.values, rtol=1e-4, atol=floor, equal_nan=True)
        return ~close.reshape(len(close), -1).all(axis=1)

    def first_wrong(self, rows: np.ndarray) -> int:
        """Which of the rows that differ to point at."""
        return int(rows[0])

    def compared_values(self, row: int, yours: Frame, frame: Frame) -> tuple[Any, Any]:
        """The learner's value at a node and the reference's, as `divergence` gives them."""
        return yours.values[row].tolist(), frame.values[row].tolist()

    def mismatch(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        """A sentence on how the learner's value first differs."""
        pair = yours.values[row], frame.values[row]
        digits = next((n for n in range(4, 17) if number(pair[0], n) != number(pair[1], n)), 4)
        return f"yours is {number(pair[0], digits)}, the reference is {number(pair[1], digits)}."

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        """The advice for each usual slip, and whether that slip would give `yours`."""
        return {}

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        """A rule that the wrong value breaks, whatever its cause."""
        return ""

    def answer(self, row: int, yours: Frame) -> str:
        """What the learner's function gave for a node, to go under its working."""
        return number(yours.values[row])

    def cases(self, rng: Random) -> Iterator[Case]:
        """Small graphs, each with settings, that cover what the learner's function must handle."""
        return iter(())

    # What follows from the hooks

    @cached_property
    def graph(self) -> IndexedGraph:
        return merged(self.G, self.weight)

    @cached_property
    def trace(self) -> Trace:
        return compared(self)

    @cached_property
    def geometry(self) -> Geometry:
        from graphstep.widgets.drawing._layout import positions

        return Geometry.of(self.graph, positions(self.graph, self.pos))

    @property
    def degree_name(self) -> str:
        """What a mean over a node's neighbours divides by, in words."""
        return "the total weight of the node's edges" if self.weight else "the number of neighbours"

    def neighbours(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `G[node]`, and the weights of the edges to them."""
        edges = self.graph.adjacency
        span = slice(edges.indptr[row], edges.indptr[row + 1])
        used = edges.data[span] > 0
        return edges.indices[span][used], edges.data[span][used]

    def changed(self, **settings: Any) -> Self:
        """A run on the same graph, with these settings changed."""
        other = copy.copy(self)
        other.__dict__.pop("trace", None)
        other.__dict__.update(settings)
        return other

    def on(self, G: nx.Graph, settings: Settings) -> Algorithm:
        """The run of one of `cases`. Its trace raises `ValueError` if the case makes no sense."""
        run = type(self)(G, None, None, self.weight, **{"last_step": 1, **self.given, **settings})
        run.learner = self.learner
        return run

    def scene(self) -> Scene:
        marks = {"wrong": "differs"} if self.trace.divergence else {}
        return Scene(
            self.geometry,
            self.scale(),
            self.unit,
            marks={**self.marks, **marks},
            compared=self.trace.checked > 0,
            beside=self.beside(),
            log_metrics=self.log_metrics,
        )

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        """What to show beside the picture about the selected node."""
        rows = list(self.explain(row, entry.before, entry.frame))
        if entry.yours and entry.before:
            outcome = "✗ differs" if row in np.asarray(entry.wrong) else "✓ agrees"
            rows.append(("yours", outcome, self.answer(row, entry.yours)))
        return rows
