"""Breadth-first search as message passing."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from graphstep.algorithms._message_passing import spread
from graphstep.graphs import AnyGraph
from graphstep.inputs.expressiveness import bfs_layer
from graphstep.widgets._algorithm import Actions, Algorithm, Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, listed, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Categorical
from graphstep.widgets.steppers._narration import GIVEN, arrows, described, fitting, notes


def bfs(G: AnyGraph, source: Hashable, step: Step = None, *, pos: Positions = None) -> Stepper:
    """Step through a breadth-first search from `source`, which follows the edges' direction.

    Parameters
    ----------
    step : (G, states) -> dict
        Your own layer. A state is 1 once the search has reached the node, and 0 until then.

    Returns
    -------
    Stepper
    """
    return Stepper(BreadthFirstSearch(G, step, pos, source=source))


class BreadthFirstSearch(Algorithm):
    title = "Breadth-first search"
    marks = {"ringed": "source", "arrows": "message that wakes a node"}

    source: Hashable
    states: Mapping[Hashable, int] | None = None  # a case's, in place of the source

    @property
    def origins(self) -> list[int]:
        nodes = filter(self.states.get, self.states) if self.states else [self.source]
        return list(map(self.graph.row, nodes))

    def frames(self) -> Frames:
        search = spread(self.graph.adjacency.T, self.origins)
        finished, count, last = yield from described(search, self._describe)
        if not finished:
            return f"Did not finish in {counted(count, 'step')}."
        missed = len(self.graph) - last.values.sum()
        rest = f"{counted(missed, 'node')} cannot be reached" if missed else "every node is reached"
        return f"Finished: after {counted(count - 1, 'step')} nothing changes, and {rest}."

    def scale(self) -> Categorical:
        return Categorical("state", ["1, reached before", "1, just reached"], "0, not reached")

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        result = learner(self.graph.networkx, self.graph.by_node(before.values))
        return self._coloured(frame, learner.by_node(result, self.graph.nodes), before.values)

    def cases(self, rng: Random) -> Iterator[Case]:
        return ((G, {"states": states}) for G, states in bfs_layer(rng))

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        return yours.values != frame.values

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        edges, old = self.graph.adjacency, before.values.astype(bool)
        in_place, hears = old.copy(), edges.T.tocsr()
        for row, senders in enumerate(np.split(hears.indices, hears.indptr[1:-1])):
            in_place[row] |= in_place[senders].any()
        slips = {
            "The search moves one hop a step: read the old states and fill a new dict.": in_place,
            "Messages follow the edges, so a node hears from G.predecessors(node).": (
                old | (edges @ old > 0)
            ),
        }
        return fitting(yours.values, slips, atol=0)

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        given = yours.values[row]
        if given not in (0, 1):
            return "States must stay exactly 0 or 1."
        if before.values[row]:
            return "A node that has been reached stays reached: its own state counts too."
        return "" if given else "One reached neighbour is enough."

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        state = str(frame.values[row])
        if before is None:
            return [("start", "the source" if frame.values[row] else "not the source", state)]
        senders = self._senders(row)
        messages = before.values[senders]
        rows: list[Row] = [
            (f"from {self.graph.nodes[sender]}", "", str(message))
            for sender, message in zip(senders, messages, strict=True)
        ]
        heard = messages.max(initial=0)
        working = f"max({listed(np.sort(messages)[::-1].tolist())})" if rows else "no messages"
        update = f"max(own {before.values[row]}, {heard})"
        return [*rows, ("aggregate", working, str(heard)), ("update", update, state)]

    def actions(self) -> Actions:
        return {
            "explain": None,
            "move the source": lambda row, _: {"source": self.graph.nodes[row]},
        }

    def still_step(self) -> int:
        # The last step is all one colour, so show the widest frontier.
        widest = max(self.trace.entries, key=lambda entry: np.sum(entry.frame.shade == 1))
        return widest.step

    def _senders(self, row: int) -> np.ndarray:
        return self.graph.adjacency[:, [row]].nonzero()[0]

    def _describe(self, _count: int, before: Frame | None, states: np.ndarray) -> Frame:
        old = before.values if before else np.zeros_like(states)
        woken = states > old
        edges = self.graph.adjacency.tocoo()
        waking = woken[edges.col] & (old[edges.row] == 1)
        caption = f"{states.sum():,} of {len(states):,} reached, {woken.sum():,} of them just now."
        start = GIVEN if self.states else f"Only the source, node {self.source}, starts at 1."
        frame = Frame(
            states,
            caption if before else start,
            ringed=self.origins,
            arrows=arrows(edges.row[waking], edges.col[waking]),
            metrics={"nodes reached": int(states.sum())},
        )
        return self._coloured(frame, states, old)

    def _coloured(self, frame: Frame, states: np.ndarray, old: np.ndarray) -> Frame:
        shade = np.select([states == 0, states == 1], [-1, 1 - old], np.nan).astype(np.float16)
        texts = notes(self.graph, (number(state, 3) for state in states))
        return replace(frame, values=states, shade=shade, notes=texts)
