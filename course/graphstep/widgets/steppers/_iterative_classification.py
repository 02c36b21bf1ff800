"""Iterative classification: a classifier that also reads the neighbours' classes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any

import networkx as nx
import numpy as np

from graphstep import algorithms
from graphstep.algorithms._inputs import Labels, in_node_order, plain_labels
from graphstep.algorithms._iterative import Round
from graphstep.graphs import AnyGraph, transition_matrix
from graphstep.inputs.classification import neighbour_shares
from graphstep.widgets._algorithm import Algorithm, Case, Frames, Positions, Settings, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, ending, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Categorical
from graphstep.widgets.steppers._labelling import Labelling
from graphstep.widgets.steppers._narration import GIVEN, described, fitting_where_linked, notes


def iterative_classification(
    G: AnyGraph,
    features: Any,
    labels: Labels,
    step: Step = None,
    *,
    truth: Any = None,
    weight: str | None = None,
    pos: Positions = None,
) -> Stepper:
    """Step through iterative classification from `labels`, a dict of node -> class.

    Parameters
    ----------
    features, truth : dict by node, or array in node order
        Each node's vector, and its real class for the accuracy on the unlabelled nodes.
    step : (G, predicted, num_classes) -> dict
        Your own shares of `G[node]` in each class 0, 1, 2..., all zeros with no neighbours.

    Returns
    -------
    Stepper
    """
    return Stepper(
        IterativeClassification(
            G, step, pos, weight, given_labels=labels, features=features, given_truth=truth
        )
    )


class IterativeClassification(Labelling):
    """A frame's values are the neighbours' shares, which is what the learner's function gives."""

    title = "Iterative classification"
    unit = "round"
    marks = {"ringed": "labelled", "focus": "just changed class"}

    features: Any
    given_truth: Any

    @cached_property
    def truth(self) -> dict[int, Any]:
        """The real class by row, where it is known."""
        truth = {} if self.given_truth is None else self.given_truth
        if not isinstance(truth, Mapping):
            truth = self.graph.by_node(in_node_order(self.graph, truth, "truth"))
        return {self.graph.row(node): label for node, label in plain_labels(truth).items()}

    def values(self, frame: Frame) -> dict[Hashable, Any]:
        codes = self.graph.by_node(frame.data.predicted)
        return {node: self.classes[code] for node, code in codes.items()}

    def frames(self) -> Frames:
        rounds = algorithms.iterative_classification(self.graph, self.features, self.labels)
        converged, count, _ = yield from described(rounds, self._describe)
        return ending(converged, count, "round")

    def scale(self) -> Categorical:
        return Categorical("predicted", self.class_names)

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        predicted = self.graph.by_node(before.data.predicted)
        result = learner(self.graph.networkx, predicted, len(self.classes))
        shares = learner.by_node(result, self.graph.nodes, (len(self.classes),))
        return replace(frame, values=shares, notes=self._notes(shares))

    def cases(self, rng: Random) -> Iterator[Case]:
        for G, predicted, count in neighbour_shares(rng):
            yield G, {"given_labels": predicted, "classes": list(range(count))}

    def on(self, G: nx.Graph, settings: Settings) -> Algorithm:
        return Shares(G, None, None, self.weight, learner=self.learner, **settings)

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        alone = not self.neighbours(row)[0].size
        return "A node with no neighbours has a share of 0 in every class." * alone

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        degrees = self.graph.adjacency.sum(axis=1)[:, None]
        counts, own = frame.values * degrees, np.eye(len(self.classes))[before.data.predicted]
        slips = {
            f"Those are counts: divide them by {self.degree_name}.": counts,
            "Leave the node's own class out.": (counts + own) / (degrees + 1),
            f"Divide by {self.degree_name}, not by the number of classes.": counts
            / len(self.classes),
            "Count every neighbour, even where several share a class.": (counts > 0) / degrees,
        }
        return fitting_where_linked(degrees, self.differing(yours, frame), yours.values, slips)

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        predicted, probabilities, _ = (part[row] for part in frame.data)
        names, rows = self.class_names, self._counting(row, frame) if before else []
        rows.append(f"The classifier, from its features{' and those shares' if before else ''}:")
        likeliest = np.argsort(-probabilities, kind="stable")[:3]
        rows += [(f"P({names[at]})", "", number(probabilities[at], 3)) for at in likeliest]
        why = "the likeliest" if predicted == likeliest[0] else "waits for a surer neighbour"
        rows.append(("class", "labelled" if self.codes[row] >= 0 else why, names[predicted]))
        if row in self.truth:
            rows.append(("real class", "", str(self.truth[row])))
        if self._is_last_label(row):
            rows.append("It is its class's only example, so a click cannot take its label away.")
        return rows

    def relabelled(self, code: int, row: int, frame: Frame) -> Settings:
        return {} if self._is_last_label(row) else super().relabelled(code, row, frame)

    def _counting(self, row: int, frame: Frame) -> list[Row]:
        names, shares, degree = self.class_names, frame.values[row], self.neighbours(row)[1].sum()
        rows = [
            (names[at], f"{number(shares[at] * degree)} / {number(degree)}", number(shares[at]))
            for at in np.flatnonzero(shares)
        ]
        return ["Its neighbours in the round before:" if degree else "It has no neighbours.", *rows]

    def _is_last_label(self, row: int) -> bool:
        return self.codes[row] >= 0 and (self.codes == self.codes[row]).sum() == 1

    def _describe(self, _count: int, before: Frame | None, state: Round) -> Frame:
        changed = np.flatnonzero(state.predicted != (before.data if before else state).predicted)
        caption = f"With the neighbours' classes, {counted(len(changed), 'node')} changed class."
        caption = caption if before else "Classes from the features alone."
        hits = [
            self.classes[state.predicted[row]] == label
            for row, label in self.truth.items()
            if self.codes[row] < 0
        ]
        if hits:
            caption += f" {np.mean(hits):.1%} of the unlabelled are right."
        return Frame(
            state.shares,
            caption,
            shade=state.predicted,
            notes=self._notes(state.shares) if before else None,
            ringed=self.labelled,
            focus=changed,
            metrics={"accuracy": float(np.mean(hits))} if hits else {},
            data=state,
        )

    def _notes(self, shares: np.ndarray) -> dict[int, str] | None:
        texts = (number(vector.round(2)) for vector in shares)
        return notes(self.graph, texts) if len(self.classes) <= 4 else None


class Shares(IterativeClassification):
    """A small case: every node's class is given, so no classifier is needed."""

    marks = {}

    def frames(self) -> Frames:
        classes = np.eye(len(self.classes))[self.codes]
        shares = transition_matrix(self.graph) @ classes
        first = Frame(classes, GIVEN, shade=self.codes, data=Round(self.codes, classes, shares))
        yield first
        caption = "Each node has the share of its neighbours in each class."
        yield replace(first, values=shares, caption=caption, notes=self._notes(shares))
        return None

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        return self._counting(row, frame) if before else [self.class_names[self.codes[row]]]
