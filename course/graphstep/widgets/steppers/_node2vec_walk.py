"""A node2vec walk, with the odds of every move."""

from collections.abc import Generator, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import ipywidgets
import numpy as np

from graphstep import algorithms
from graphstep.algorithms._walks import Move, next_move
from graphstep.graphs import AnyGraph
from graphstep.inputs._walks import step_probabilities
from graphstep.widgets._algorithm import Actions, Algorithm, Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Categorical
from graphstep.widgets.drawing._controls import Counter
from graphstep.widgets.steppers._narration import arrows, described, fitting_in_shares

MAX_LENGTH = 1000
TRAIL = 12
MAX_LISTED_MOVES = 20
BIASES = ["1/p", "1", "1/q"]
DIRECTIONS = ["back", "nearby", "outward"]


def node2vec_walk(
    G: AnyGraph,
    start: Hashable,
    p: float = 1,
    q: float = 1,
    step: Step = None,
    *,
    length: int = 20,
    seed: int = 0,
    weight: str | None = None,
    pos: Positions = None,
) -> Stepper:
    """Follow a biased walk of `length` nodes. A low `p` draws it back, and a low `q` outward.

    A value is the chance that the walker goes to that node next.

    Parameters
    ----------
    step : (G, previous, current, p, q) -> dict
        Your own chance of going next to each node of `G[current]`. It is not asked about the first
        move, which has no previous node.

    Returns
    -------
    Stepper
    """
    if length > MAX_LENGTH:
        raise ValueError(f"A walk to watch has up to {MAX_LENGTH:,} nodes, not {length:,}.")
    return Stepper(
        Node2VecWalk(G, step, pos, weight, start=start, p=p, q=q, length=length, seed=seed)
    )


class Node2VecWalk(Algorithm):
    """A frame's data is its `Move`, and the rows of the last few stops."""

    title = "node2vec walk"
    marks = {"focus": "walker", "lit": "its trail", "arrows": "chance of a move"}
    restarts_on = ["start"]

    start: Hashable
    p: float
    q: float
    length: int
    seed: int
    first_move: tuple[Hashable, Hashable] | None = None  # a case's previous and current nodes

    @property
    def walk(self) -> list[Hashable]:
        """The nodes that the walker visits, in order."""
        return [self.graph.nodes[move.current] for move in self._moves()]

    def frames(self) -> Frames:
        finished, count, _ = yield from described(self._moves(), self._describe)
        seen = f"{counted(count, 'move')}, having seen {counted(len(set(self.walk)), 'node')}"
        return f"The walk {'ends' if finished else 'meets a dead end'} after {seen}."

    def scale(self) -> Categorical:
        names = [f"{way}: {bias}" for way, bias in zip(DIRECTIONS, BIASES, strict=True)]
        return Categorical("next move", names)

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        move, nodes = frame.data[0], self.graph.nodes
        if not move.weights.any():
            return None
        ends = self.first_move or (nodes[move.previous], nodes[move.current])
        result = learner(self.graph.networkx, *ends, self.p, self.q)
        neighbours = [nodes[row] for row in move.candidates]
        return self._with_chances(frame, learner.by_node(result, neighbours))

    def cases(self, rng: Random) -> Iterator[Case]:
        for G, previous, current, p, q in step_probabilities(rng):
            yield G, {"first_move": (previous, current), "p": float(p), "q": float(q)}

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        move, p, q = frame.data[0], self.p, self.q
        given = yours.values[move.candidates]
        plain = move.weights / np.array([1 / p, 1, 1 / q])[move.distances]
        biases = {
            "Divide the weights by their sum, so that they add up to 1.": (1 / p, 1, 1 / q),
            "p and q are swapped: 1/p is for going back.": (1 / q, 1, 1 / p),
            "The weights are 1/p and 1/q, not p and q.": (p, 1, q),
            "The weight for going back is 1/p, not p.": (p, 1, 1 / q),
            "The weight for going outward is 1/q, not q.": (1 / p, 1, q),
            "A neighbour of the previous node has weight 1.": (1 / p, 1 / q, 1 / q),
            "Going back to the previous node has weight 1/p.": (1 / q, 1, 1 / q),
            "1/q is for a node that is not linked to the previous one.": (1 / p, 1 / q, 1),
        }
        slips = {advice: plain * np.array(bias)[move.distances] for advice, bias in biases.items()}
        return fitting_in_shares(given, slips)

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        move, nodes = frame.data[0], self.graph.nodes
        if row not in move.candidates:
            reason = f"No edge leads to it from node {nodes[move.current]}, so its chance is 0."
            return frame.table if row == move.current else [reason, *frame.table]
        at = int(np.argmax(move.candidates == row))
        distance, weight = move.distances[at], move.weights[at]
        bias = [1 / self.p, 1, 1 / self.q][distance]
        rows: list[Row] = ["The first move has no bias."]
        if before:
            rows = [(f"hops from {nodes[move.previous]}", DIRECTIONS[distance], str(distance))]
            working = [f"1/p = 1 / {number(self.p)}", "", f"1/q = 1 / {number(self.q)}"]
            rows.append(("bias", working[distance], number(bias)))
        if self.graph.weight:
            rows.append(
                ("with the edge", f"{number(bias)} × {number(weight / bias)}", number(weight))
            )
        working_out = f"{number(weight)} / {number(move.weights.sum())}"
        return [*rows, ("chance", working_out, number(frame.values[row]))]

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        return {
            "p": _slider("p", self.p, "Low values draw the walker back"),
            "q": _slider("q", self.q, "Low values draw the walker outward"),
            "seed": Counter(self.seed, description="Another walk"),
        }

    def actions(self) -> Actions:
        return {"explain": None, "start there": lambda row, _: {"start": self.graph.nodes[row]}}

    def _moves(self) -> Generator[Move, None, bool]:
        graph, p, q = self.graph, self.p, self.q
        if not self.first_move:
            walk = algorithms.node2vec_walk
            return (yield from walk(graph, self.start, p, q, length=self.length, seed=self.seed))
        previous, current = map(graph.row, self.first_move)
        if not graph.adjacency[previous, current]:
            raise ValueError("The first move must follow an edge.")
        yield next_move(graph.adjacency, None, previous, p, q)
        yield next_move(graph.adjacency, previous, current, p, q)
        return True

    def _describe(self, count: int, before: Frame | None, move: Move) -> Frame:
        trail = [*(before.data[1] if before else []), move.current][-TRAIL:]
        nodes = self.graph.nodes
        shade = np.full(len(nodes), -1, dtype=np.int8)
        shade[move.candidates] = move.distances
        chances = move.probabilities
        total = number(move.weights.sum())
        table: list[Row] = [
            (
                f"to {nodes[move.candidates[at]]}"
                + (f", {DIRECTIONS[move.distances[at]]}" if before else ""),
                f"{number(move.weights[at])} / {total}",
                number(chances[at], 3),
            )
            for at in np.argsort(move.distances, kind="stable")[:MAX_LISTED_MOVES]
        ]
        if (unlisted := len(chances) - len(table)) > 0:
            table.append(f"… and {unlisted:,} more")
        stops = ["…"] * (count >= TRAIL) + [str(nodes[row]) for row in trail]
        frame = Frame(
            chances,
            " → ".join(stops) if before else f"From node {stops[0]}, the first move has no bias.",
            shade=shade,
            focus=[move.current],
            lit=list(pairwise(trail)),
            table=table or ["No edge leads on from here."],
            data=(move, trail),
        )
        return self._with_chances(frame, chances)

    def _with_chances(self, frame: Frame, chances: np.ndarray) -> Frame:
        move = frame.data[0]
        values = np.zeros(len(self.graph))
        values[move.candidates] = chances
        amounts = np.clip(np.nan_to_num(chances), 0, 1)
        return replace(
            frame,
            values=values,
            notes={row: number(values[row], 3) for row in move.candidates.tolist()},
            arrows=arrows(move.current, move.candidates, amounts / amounts.max(initial=1e-12)),
        )


def _slider(name: str, value: float, tooltip: str) -> ipywidgets.FloatLogSlider:
    reach = max(3, np.ceil(abs(np.log2(value))))
    return ipywidgets.FloatLogSlider(
        value,
        base=2,
        min=-reach,
        max=reach,
        step=1,
        description=name,
        tooltip=tooltip,
        continuous_update=False,
        layout={"width": "180px"},
    )
