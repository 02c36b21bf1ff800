"""Weisfeiler-Leman colour refinement."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from graphstep import algorithms
from graphstep.algorithms._inputs import Labels, in_node_order, numbered
from graphstep.checks._brief import brief
from graphstep.graphs import AnyGraph
from graphstep.inputs.expressiveness import refine_colours
from graphstep.widgets._algorithm import Algorithm, Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner, Unusable
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, listed
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Categorical
from graphstep.widgets.steppers._narration import described, notes

MAX_NAMED_COLOURS = 252
# What each slip takes for a node's signature, from its own colour and its neighbours'.
SLIPS: dict[str, Callable[[int, list[int]], Hashable]] = {
    "A node's own colour counts too.": lambda own, heard: tuple(sorted(heard)),
    "How often a colour occurs matters, and a set forgets that.": (
        lambda own, heard: (own, frozenset(heard))
    ),
    "The neighbours' order must not matter: sort their colours.": (
        lambda own, heard: (own, tuple(heard))
    ),
    "Different colours can have the same sum.": lambda own, heard: (own, sum(heard)),
    "Keep the node's own colour apart from its neighbours'.": (
        lambda own, heard: tuple(sorted([own, *heard]))
    ),
}


def weisfeiler_leman(
    G: AnyGraph, step: Step = None, *, colours: Labels | None = None, pos: Positions = None
) -> Stepper:
    """Step through colour refinement, with every node alike at the start unless given `colours`.

    Parameters
    ----------
    step : (G, colours) -> dict
        Your own round. Colours may be anything hashable: only which nodes share one is checked.

    Returns
    -------
    Stepper
    """
    return Stepper(WeisfeilerLeman(G, step, pos, colours=colours))


class WeisfeilerLeman(Algorithm):
    title = "Weisfeiler-Leman"
    unit = "round"

    colours: Labels | None
    keeps_numbers = False  # a case is about its very numbers, so they are not renumbered

    def frames(self) -> Frames:
        rounds = algorithms.weisfeiler_leman(self.graph, self.colours)
        stable, count, last = yield from described(rounds, self._describe)
        if not stable:
            return f"Did not converge: colours are still splitting after {counted(count, 'round')}."
        alike = "No depth of message passing tells apart nodes that still share a colour."
        distinct = last.values.max() + 1 == len(self.graph)
        rest = "Every node has its own colour." if distinct else alike
        return f"Stable after {counted(count - 1, 'round')}. {rest}"

    def scale(self) -> Categorical:
        used = set(self.trace.entries[-1].frame.values.tolist())
        colours = range(max(used) + 1 if max(used) < MAX_NAMED_COLOURS else 0)
        return Categorical("colour", [str(colour) * (colour in used) for colour in colours])

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        result = learner(self.graph.networkx, self.graph.by_node(before.values))
        given = learner.by_key(result, self.graph.nodes)
        try:
            yours = numbered(given)
        except TypeError:
            raise Unusable(
                f"{learner.name} should give colours that can be dict keys, such as numbers or "
                f"tuples, but gave {brief(given)}."
            ) from None
        # Groups that they have right keep the reference's colour, and the others get new ones.
        both = numbered(zip(yours.tolist(), frame.values.tolist(), strict=True))
        right = (_sizes(both) == _sizes(yours)) & (_sizes(both) == _sizes(frame.values))
        values = frame.values.copy()
        values[~right] = values.max() + 1 + np.unique(yours[~right], return_inverse=True)[1]
        return replace(frame, values=values, notes=self._notes(values))

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        return yours.values != frame.values

    def mismatch(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        other = _disputed(row, yours.values, frame.values)
        name, old = self.graph.nodes[other], before.values
        own, theirs = self._signature(row, old), self._signature(other, old)
        if frame.values[other] == frame.values[row]:
            return f"yours tells it from node {name}, but both see the same colours ({own})."
        return f"yours gives it ({own}) the same colour as node {name} ({theirs})."

    def cases(self, rng: Random) -> Iterator[Case]:
        for G, colours in refine_colours(rng):
            yield G, {"colours": colours, "keeps_numbers": True}

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        # Their copy of the graph may list a node's neighbours in another order than the original.
        G, old = self.graph.networkx.copy(), self.graph.by_node(before.values)
        seen = [(old[node], [old[other] for other in G[node]]) for node in G]
        groups = numbered(yours.values.tolist())
        return {
            advice: np.array_equal(groups, numbered(signature(*each) for each in seen))
            for advice, signature in SLIPS.items()
        }

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        colour = frame.values[row]
        alike = [self.graph.nodes[at] for at in np.flatnonzero(frame.values == colour) if at != row]
        sharing = f"It shares this colour with {counted(len(alike), 'node')}: {listed(alike)}"
        sharing = sharing if alike else "No other node has this colour."
        if before is None:
            return [("start", "", f"colour {colour}"), sharing]
        rows: list[Row] = [("own", "", f"colour {before.values[row]}")]
        rows += [
            (f"from {self.graph.nodes[at]}", "", f"colour {before.values[at]}")
            for at in self.neighbours(row)[0]
        ]
        return [*rows, ("hash", self._signature(row, before.values), f"colour {colour}"), sharing]

    def answer(self, row: int, yours: Frame) -> str:
        return f"shared with {counted(_sizes(yours.values)[row] - 1, 'node')}"

    def _describe(self, _count: int, before: Frame | None, groups: np.ndarray) -> Frame:
        colours = _inherited(before.values, groups) if before else groups
        if self.keeps_numbers and not before:
            colours = np.array(in_node_order(self.graph, self.colours, "colours"))
        count = len(np.unique(colours))
        caption = counted(count, "colour")
        if before:
            was = len(np.unique(before.values))
            caption += f", up from {was:,}" if count > was else ", as before"
        return Frame(colours, f"{caption}.", notes=self._notes(colours), metrics={"colours": count})

    def _notes(self, colours: np.ndarray) -> dict[int, str] | None:
        return notes(self.graph, (f"colour {colour}" for colour in colours))

    def _heard(self, row: int, colours: np.ndarray) -> list[int]:
        return sorted(colours[self.neighbours(row)[0]].tolist())

    def _signature(self, row: int, colours: np.ndarray) -> str:
        heard = Counter(self._heard(row, colours)).items()
        terms = [f"{colour}" if times == 1 else f"{colour} ×{times}" for colour, times in heard]
        return f"own {colours[row]}, neighbours {{{listed(terms, limit=20)}}}"


def _disputed(row: int, yours: np.ndarray, colours: np.ndarray) -> int:
    """A node that shares the colour of `row` in one colouring but not in the other."""
    return int(np.argmax((yours == yours[row]) != (colours == colours[row])))


def _sizes(colours: np.ndarray) -> np.ndarray:
    """For each node, how many nodes have its colour."""
    return np.bincount(colours)[colours]


def _inherited(old: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Let the largest part of each split colour keep it, so that only what is new changes hue."""
    parents = old[np.unique(groups, return_index=True)[1]]
    by_size = np.argsort(-np.bincount(groups), kind="stable")
    fresh = np.full(len(parents), True)
    fresh[by_size[np.unique(parents[by_size], return_index=True)[1]]] = False
    return np.where(fresh, old.max() + np.cumsum(fresh), parents)[groups]
