"""Relational classification: labels spreading by repeated averaging."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Literal, NamedTuple

import ipywidgets
import networkx as nx
import numpy as np

from graphstep import algorithms
from graphstep.algorithms._convergence import Steps
from graphstep.algorithms._inputs import Labels, ascending_order, node_array
from graphstep.graphs import AnyGraph
from graphstep.inputs.classification import relational_sweep_on_other_graphs
from graphstep.widgets._algorithm import Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, ending, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Beliefs, Continuous, Scale
from graphstep.widgets.drawing._controls import menu
from graphstep.widgets.steppers._labelling import Labelling
from graphstep.widgets.steppers._narration import GIVEN, arrows, fitting, mean_working

MAX_NODES_ONE_BY_ONE = 100
UPDATES = {True: "in place", False: "all at once"}


def relational_classification(
    G: AnyGraph,
    labels: Labels,
    step: Step = None,
    *,
    in_place: bool = True,
    by: Literal["sweep", "node"] = "sweep",
    tol: float = 1e-3,
    weight: str | None = None,
    pos: Positions = None,
) -> Stepper:
    """Step through relational classification from `labels`, a dict of node -> class.

    Parameters
    ----------
    step : (G, labels, beliefs) -> dict
        Your own sweep: each unlabelled node, in ascending order, takes the mean belief of
        `G[node]`. With two classes a belief is the probability of the second; with more it is an
        array.
    in_place
        If False, every node reads the sweep before.
    tol
        Stop after a sweep that moves no belief by this much.

    Returns
    -------
    Stepper
    """
    if by not in ("sweep", "node"):
        raise ValueError(f'by must be "sweep" or "node", but it is {by!r}.')
    return Stepper(
        RelationalClassification(
            G, step, pos, weight, given_labels=labels, in_place=in_place, by=by, tol=tol
        )
    )


class Sweep(NamedTuple):
    """The data of a frame that is part of the way through a sweep."""

    old: np.ndarray
    done: np.ndarray  # whether each node has had its turn


class RelationalClassification(Labelling):
    title = "Relational classification"

    in_place: bool
    by: str
    tol: float
    start: Mapping[Hashable, Sequence[float]] | None = None  # a case's odds of each class
    _answered: tuple[np.ndarray, np.ndarray] | None = None  # a sweep's input, and their output

    @property
    def unit(self) -> str:  # type: ignore[override]
        return "sweep" if self.by == "sweep" else "step"

    @property
    def marks(self) -> dict[str, str]:  # type: ignore[override]
        turn = {"focus": "being updated", "arrows": "belief that it reads"}
        return {"ringed": "labelled", **(turn if self.by == "node" else {})}

    @property
    def log_metrics(self) -> bool:  # type: ignore[override]
        return all(self.trace.entries[-1].frame.metrics.values())

    @cached_property
    def turns(self) -> np.ndarray:
        """Each node's place in a sweep."""
        return np.argsort(ascending_order(self.graph))

    def frames(self) -> Frames:
        if self.by == "node" and len(self.graph) > MAX_NODES_ONE_BY_ONE:
            raise ValueError(
                f"Node by node is for graphs of up to {MAX_NODES_ONE_BY_ONE} nodes, and this one "
                f'has {len(self.graph):,}. Use by="sweep".'
            )
        sweeps = algorithms.relational_classification(
            self.graph,
            self.labels,
            classes=self.classes,
            in_place=self.in_place,
            start=self._first_beliefs(),
            tol=self.tol,
        )
        old, count, rest = self._shown(next(sweeps)), 0, Steps(sweeps)
        labelled = f"{len(self.labelled):,} of {counted(len(old), 'node')} labelled."
        others = GIVEN if self.start else "The rest start undecided."
        yield Frame(old, f"{labelled} {others}", ringed=self.labelled)
        for count, new in enumerate(map(self._shown, rest), 1):
            yield from self._sweep(count, old, new)
            old = new
        return ending(rest.outcome, count, "sweep") + self._undecided(old)

    def scale(self) -> Scale:
        if len(self.classes) == 2:
            return Continuous(f"P({self.class_names[1]})", diverging=True)
        return Beliefs("likeliest class (paler is less sure)", self.class_names)

    def excuse(self) -> str:
        if self.in_place == self.given["in_place"]:
            return ""
        return f"It was written for the update “{UPDATES[self.given['in_place']]}”."

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        old, done = _progress(before, frame)
        if self._answered is None or self._answered[0] is not old:
            rows = old if old.ndim > 1 else old.tolist()
            beliefs = dict(zip(self.graph.nodes, rows, strict=True))
            result = learner(self.graph.networkx, self.numbered_labels, beliefs)
            self._answered = old, learner.by_node(result, self.graph.nodes, old.shape[1:])
        return replace(frame, values=_merge(done, self._answered[1], old), data=self._answered)

    def first_wrong(self, rows: np.ndarray) -> int:
        return int(min(rows, key=self.turns.__getitem__))

    def cases(self, rng: Random) -> Iterator[Case]:
        classes, names_sort = self.classes, _sortable(self.graph.nodes)
        for G, labels, beliefs in relational_sweep_on_other_graphs(rng):
            if not names_sort:  # then their sweep may follow the graph's own order
                G = nx.compose(nx.empty_graph(sorted(G)), G)
            # The generated belief is shared between a node's first class and another.
            others = {node: rng.randrange(len(classes) - 1 or 1) for node in G}
            corners = np.eye(len(classes))
            start = {
                node: (1 - belief) * corners[0] + belief * corners[-1 - others[node]]
                for node, belief in beliefs.items()
            }
            named = {node: classes[code * (-1 - others[node])] for node, code in labels.items()}
            yield G, {"given_labels": named, "start": start, "classes": classes, "by": "sweep"}

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        if self.codes[row] >= 0:
            return "A labelled node keeps its belief."
        return "" if self.neighbours(row)[0].size else "A node with no neighbours keeps its belief."

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        old, new = yours.data
        edges = self.graph.adjacency.tocoo()
        degree = edges.sum(axis=1)

        def swept(turns: np.ndarray, own: float = 0, divide: bool = True) -> np.ndarray:
            """The sweep in which each node reads their new beliefs of those with earlier turns."""
            seen = _merge(turns[edges.col] < turns[edges.row], new[edges.col], old[edges.col])
            totals = own * old
            np.add.at(totals, edges.row, (seen.T * edges.data).T)
            means = (totals.T / np.where(divide & (degree > 0), degree + own, 1)).T
            return _merge((self.codes < 0) & (degree > 0), means, old)

        turns, rows = self.turns * self.in_place, np.arange(len(old))
        slips = {
            "Yours reads only the old beliefs: use each new one at once.": swept(0 * rows),
            "Yours updates in place, but here all read the old beliefs.": swept(self.turns),
            "Visit the nodes in ascending order, which is not the graph's own.": swept(rows),
            f"Divide the sum by {self.degree_name}.": swept(turns, divide=False),
            "Leave the node's own belief out of the mean.": swept(turns, own=1),
        }
        return fitting(new, slips)

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        belief = number(frame.values[row])
        others, weights = self.neighbours(row)
        if self.codes[row] >= 0:
            return [("fixed", f"labelled as {self.class_names[self.codes[row]]}", belief)]
        if before is None:
            return [("start", "" if self.start else f"1 / {len(self.classes)}", belief)]
        if not others.size:
            return [("unchanged", "no neighbours", belief)]
        old, done = _progress(before, frame)
        if not done[row]:
            return [("unchanged", "its turn is still to come", belief)]
        fixed = self.codes[others] >= 0
        fresh = (self.turns[others] < self.turns[row]) & ~fixed & self.in_place
        ages = np.select([fixed, fresh], ["labelled", "this sweep"], "last sweep")
        terms = [(self.graph.nodes[at], str(age)) for at, age in zip(others, ages, strict=True)]
        return mean_working(terms, _merge(fresh, frame.values[others], old[others]), weights)

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        updates = [(name, in_place) for in_place, name in UPDATES.items()]
        controls = {"in_place": menu("Update", updates, value=self.in_place)}
        if len(self.graph) <= MAX_NODES_ONE_BY_ONE:
            controls["by"] = menu("Step by", ["sweep", "node"], value=self.by)
        return controls

    def _first_beliefs(self) -> np.ndarray | None:
        if not self.start:
            return None
        odds = node_array(self.graph, self.start, "start")
        if not odds.any(axis=1).all():
            raise ValueError("Each belief needs some class.")
        return odds / odds.sum(axis=1, keepdims=True)

    def _shown(self, beliefs: np.ndarray) -> np.ndarray:
        return beliefs[:, 1].copy() if len(self.classes) == 2 else beliefs

    def _sweep(self, count: int, old: np.ndarray, new: np.ndarray) -> Frames:
        changes = np.abs(new - old).reshape(len(new), -1).max(axis=1)
        mover = self.graph.nodes[changes.argmax()]
        moved = f"Node {mover} moved most, by {number(changes.max(), 3)}."
        whole = Frame(
            new,
            moved if changes.any() else "Nothing moved.",
            ringed=self.labelled,
            metrics={"largest change in a sweep": changes.max()},
        )
        waiting = [row for row in np.argsort(self.turns) if self.codes[row] < 0]
        if self.by == "sweep" or not waiting:
            yield whole
            return None
        for row in waiting:
            done = (self.turns <= self.turns[row]) | (row == waiting[-1])
            frame = replace(
                whole,
                values=_merge(done, new, old),
                caption=(
                    f"In sweep {count}, node {self.graph.nodes[row]} goes from "
                    f"{number(old[row])} to {number(new[row])}."
                ),
                focus=[row],
                arrows=arrows(self.neighbours(row)[0], row),
                data=Sweep(old, done),
            )
            yield replace(frame, table=self.explain(row, whole, frame))
        return None

    def _undecided(self, beliefs: np.ndarray) -> str:
        ties = np.isclose(beliefs, 1 / len(self.classes)).reshape(len(beliefs), -1).all(axis=1)
        count = (ties & (self.codes < 0)).sum()
        return f" Still undecided: {counted(count, 'node')}." if count else ""


def _sortable(nodes: list) -> bool:
    try:
        return bool(sorted(nodes))
    except TypeError:
        return False


def _progress(before: Frame, frame: Frame) -> Sweep:
    return frame.data or Sweep(before.values, np.full(len(frame.values), True))


def _merge(fresh: np.ndarray | bool, new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """The rows of `new` where `fresh`, and of `old` elsewhere."""
    return np.where(fresh, new.T, old.T).T
